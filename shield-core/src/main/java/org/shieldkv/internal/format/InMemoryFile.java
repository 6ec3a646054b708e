package org.shieldkv.internal.format;

import java.io.ByteArrayOutputStream;

/** The stored bytes of a small file, for one thread. */
public final class InMemoryFile extends ByteArrayOutputStream implements AppendOutput {
  public static PositionedInput inputOf(byte[] stored) {
    return new PositionedInput() {
      @Override
      public int read(long position, byte[] buffer, int from, int length) {
        int start = (int) Math.min(position, stored.length);
        int count = Math.min(length, stored.length - start);
        System.arraycopy(stored, start, buffer, from, count);
        return count;
      }

      @Override
      public long size() {
        return stored.length;
      }
    };
  }

  @Override
  public void append(byte[] bytes, int from, int length) {
    write(bytes, from, length);
  }

  @Override
  public void sync() {}

  @Override
  public void truncate(long size) {
    count = (int) size;
  }
}
