package org.shieldkv.rocksdb.internal.storage;

import java.io.IOException;
import java.util.Arrays;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.PositionedInput;

/** A file whose header is read once, so that the storage cannot show two. */
final class FixedHeader implements PositionedInput {
  private final PositionedInput file;
  private final byte[] header;

  FixedHeader(PositionedInput file) throws IOException {
    byte[] bytes = new byte[FileHeader.BYTES];
    this.file = file;
    this.header = Arrays.copyOf(bytes, file.read(0, bytes, 0, bytes.length));
  }

  @Override
  public int read(long position, byte[] buffer, int from, int length) throws IOException {
    if (position >= FileHeader.BYTES) {
      return file.read(position, buffer, from, length);
    }
    int start = (int) Math.min(position, header.length);
    int count = Math.min(length, header.length - start);
    System.arraycopy(header, start, buffer, from, count);
    return count == length || header.length < FileHeader.BYTES
        ? count
        : count + file.read(FileHeader.BYTES, buffer, from + count, length - count);
  }

  @Override
  public long size() throws IOException {
    return file.size();
  }
}
