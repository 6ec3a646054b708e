package org.shieldkv.internal.proofs;

import java.util.Arrays;

/** Appends big-endian numbers, varints and byte strings to an array that grows. */
public final class Encoder {
  private byte[] bytes;
  private int size;

  public Encoder() {
    this(128);
  }

  public Encoder(int expectedBytes) {
    bytes = new byte[expectedBytes];
  }

  public Encoder u8(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
    return this;
  }

  public Encoder u32(int value) {
    return u8(value >>> 24).u8(value >>> 16).u8(value >>> 8).u8(value);
  }

  public Encoder u64(long value) {
    return u32((int) (value >>> 32)).u32((int) value);
  }

  /** Seven bits in each byte, the lowest first. */
  public Encoder varint(long value) {
    long rest = value;
    for (; (rest & ~0x7f) != 0; rest >>>= 7) {
      u8((int) rest | 0x80);
    }
    return u8((int) rest);
  }

  public Encoder raw(byte[] source) {
    return raw(source, 0, source.length);
  }

  public Encoder raw(byte[] source, int offset, int length) {
    reserve(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
    return this;
  }

  /** With its length before it. */
  public Encoder sized(byte[] source) {
    return varint(source.length).raw(source);
  }

  public int size() {
    return size;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  /** Returns what it holds, and starts again. */
  public byte[] drain() {
    byte[] content = toBytes();
    size = 0;
    return content;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, Math.addExact(size, more)));
    }
  }
}
