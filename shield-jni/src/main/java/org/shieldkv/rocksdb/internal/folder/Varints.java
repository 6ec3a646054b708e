package org.shieldkv.rocksdb.internal.folder;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** Reads the numbers of a manifest record, and its strings, which follow their length. */
final class Varints {
  private Varints() {}

  static long varint(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new IllegalArgumentException("a number is too long");
  }

  static ByteBuffer slice(ByteBuffer in) {
    long length = varint(in);
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    ByteBuffer slice = in.slice(in.position(), (int) length);
    in.position(in.position() + (int) length);
    return slice;
  }

  static byte[] bytes(ByteBuffer in) {
    ByteBuffer slice = slice(in);
    byte[] copy = new byte[slice.remaining()];
    slice.get(copy);
    return copy;
  }
}
