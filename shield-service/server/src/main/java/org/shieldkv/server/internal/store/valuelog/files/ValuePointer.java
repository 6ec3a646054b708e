package org.shieldkv.server.internal.store.valuelog.files;

import java.nio.ByteBuffer;

/** Where a record is, and its tag. No other record can pass for it. */
public record ValuePointer(long log, int offset, int length, long tagHigh, long tagLow) {
  public static final int BYTES = 32;

  public static ValuePointer of(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new ValuePointer(in.getLong(), in.getInt(), in.getInt(), in.getLong(), in.getLong());
  }

  public byte[] toBytes() {
    return ByteBuffer.allocate(BYTES)
        .putLong(log)
        .putInt(offset)
        .putInt(length)
        .putLong(tagHigh)
        .putLong(tagLow)
        .array();
  }
}
