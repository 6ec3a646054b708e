package org.shieldkv.internal.format;

import java.io.IOException;

/** The physical bytes of a file, which may be growing. */
public interface PositionedInput {
  /**
   * Reads what the storage holds now, and returns the count. That is less than {@code length} only
   * at the end of the file, and zero beyond it.
   */
  int read(long position, byte[] buffer, int from, int length) throws IOException;

  long size() throws IOException;
}
