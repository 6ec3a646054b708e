package org.shieldkv.internal.format;

import java.io.IOException;

/** The end of a file that one writer adds to. */
public interface AppendOutput {
  /** Writes all of the bytes. After a failure, any part of them may be in the file. */
  void append(byte[] bytes, int from, int length) throws IOException;

  /** Makes everything that was appended, and any truncation, durable. */
  void sync() throws IOException;

  /** Cuts the file to {@code size}, where the next append goes. */
  void truncate(long size) throws IOException;
}
