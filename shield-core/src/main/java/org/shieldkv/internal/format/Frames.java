package org.shieldkv.internal.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.shieldkv.internal.crypto.Aead;

/** The geometry of the log layout. */
final class Frames {
  static final int BLOCK_BYTES = 32_768;
  static final int HEAD_BYTES = 4;
  static final int ALIGNMENT = 4;
  static final int OVERHEAD_BYTES = HEAD_BYTES + Aead.TAG_BYTES;

  static final int MARK = 1;
  static final int DATA = 2;
  static final int METADATA = 3;
  static final int SEAL = 4;

  private Frames() {}

  static long blockStart(long position) {
    return Math.max(FileHeader.BYTES, position - position % BLOCK_BYTES);
  }

  static long blockEnd(long position) {
    return position + room(position);
  }

  /** The bytes from {@code position} to the end of its block. */
  static int room(long position) {
    return BLOCK_BYTES - (int) (position % BLOCK_BYTES);
  }

  /** The size, with padding, of a frame at {@code position} that fits its block. */
  static int paddedBytes(long position, int bodyLength) {
    int aligned = (OVERHEAD_BYTES + bodyLength + ALIGNMENT - 1) & -ALIGNMENT;
    return room(position) - aligned < Mark.FRAME_BYTES ? room(position) : aligned;
  }

  static int head(int type, int bodyLength) {
    return type << 16 | bodyLength;
  }

  static int headAt(byte[] bytes, int at) {
    return (bytes[at] & 0xFF)
        | (bytes[at + 1] & 0xFF) << 8
        | (bytes[at + 2] & 0xFF) << 16
        | bytes[at + 3] << 24;
  }

  /** Takes in the byte that must be zero, so that no type matches if it is not. */
  static int type(int head) {
    return head >>> 16;
  }

  static int bodyLength(int head) {
    return head & 0xFFFF;
  }

  static boolean isEncrypted(int head) {
    return type(head) == DATA || type(head) == METADATA;
  }

  static byte[] nonce(long position, int head) {
    byte[] nonce = new byte[Aead.NONCE_BYTES];
    ByteBuffer.wrap(nonce).order(LITTLE_ENDIAN).putLong(position).putInt(head);
    return nonce;
  }

  /** Decrypts the data or metadata frame at {@code at}, which lies wholly within {@code bytes}. */
  static boolean open(Aead cipher, long position, byte[] bytes, int at, byte[] body) {
    int head = headAt(bytes, at);
    return cipher.open(
        nonce(position, head), new byte[0], bytes, at + HEAD_BYTES, bodyLength(head), body);
  }

  /** Reads from {@code position} to the end of its block, into the start of {@code buffer}. */
  static int readRestOfBlock(PositionedInput input, long position, byte[] buffer)
      throws IOException {
    return input.read(position, buffer, 0, room(position));
  }

  static boolean isZero(byte[] bytes, int from, int to) {
    for (int i = from; i < to; i++) {
      if (bytes[i] != 0) {
        return false;
      }
    }
    return true;
  }
}
