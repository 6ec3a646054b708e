package org.shieldkv.internal.format;

import java.io.IOException;
import java.util.OptionalLong;

/** The content of a file in one layout. It releases no byte whose tag has not been checked. */
interface ContentReader {
  /** Reads 1 to {@code length} bytes at a logical offset, or returns -1 at or past the end. */
  int read(long offset, byte[] buffer, int from, int length) throws IOException;

  long length() throws IOException;

  /** See {@link ShieldFile#sealedLength}. */
  default OptionalLong sealedLength() throws IOException {
    return OptionalLong.empty();
  }

  /** See {@link ShieldFile#firstSyncedLength}. */
  default OptionalLong firstSyncedLength() throws IOException {
    return OptionalLong.empty();
  }

  /** Authenticates every byte after the header. */
  Verification verify() throws IOException;
}
