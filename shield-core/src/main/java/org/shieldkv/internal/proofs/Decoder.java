package org.shieldkv.internal.proofs;

import java.util.Arrays;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;

/**
 * Reads what an {@link Encoder} wrote, and only in its one shortest form. Anything else fails with
 * {@link Reason#DAMAGED}.
 */
public final class Decoder {
  private final String what;
  private final byte[] bytes;
  private int position;

  /** {@code what} starts each message. */
  public Decoder(String what, byte[] bytes) {
    this.what = what;
    this.bytes = bytes;
  }

  /** Reads the magic number and the version that a format starts with. */
  public void start(int magic, int version) {
    require(u32() == magic, "does not start as one; check the file, and that it is not in base64");
    int found = u8();
    if (found != version) {
      throw new ShieldException(
          Reason.UNSUPPORTED, what + " is of format " + found + "; upgrade SHIELD");
    }
  }

  int u8() {
    require(position < bytes.length, "is cut short");
    return bytes[position++] & 0xff;
  }

  int u32() {
    return u8() << 24 | u8() << 16 | u8() << 8 | u8();
  }

  public long u64() {
    return (long) u32() << 32 | (u32() & 0xffffffffL);
  }

  /** One from 0 to {@code max}. */
  long varint(long max) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      int next = u8();
      require(shift < Long.SIZE - 1 && (next != 0 || shift == 0), "has a malformed number");
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        require(value <= max, "has a number over its limit");
        return value;
      }
    }
  }

  public int count(int max) {
    return (int) varint(max);
  }

  public byte[] raw(int length) {
    require(length <= bytes.length - position, "is cut short");
    position += length;
    return Arrays.copyOfRange(bytes, position - length, position);
  }

  public byte[] sized(int maxBytes) {
    return raw(count(maxBytes));
  }

  public byte[] hash() {
    return raw(Sha256.BYTES);
  }

  public byte[] key() {
    return sized(ProofFormat.MAX_KEY_BYTES);
  }

  public boolean hasMore() {
    return position < bytes.length;
  }

  public void end() {
    require(!hasMore(), "has bytes after its end");
  }

  public void require(boolean condition, String problem) {
    if (!condition) {
      throw new ShieldException(Reason.DAMAGED, what + " " + problem);
    }
  }
}
