package org.shieldkv.internal.format;

import java.io.IOException;

/** The content of a file in one layout. It releases no byte whose tag has not been checked. */
interface ContentReader {
  /** Reads 1 to {@code length} bytes at a logical offset, or returns -1 at or past the end. */
  int read(long offset, byte[] buffer, int from, int length) throws IOException;

  long length() throws IOException;

  /** Authenticates every byte after the header. */
  Verification verify() throws IOException;
}
