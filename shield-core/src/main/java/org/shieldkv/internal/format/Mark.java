package org.shieldkv.internal.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.crypto.Aead;

/**
 * What looks like a mark or a seal. It proves nothing until {@link #isAuthentic} says so.
 *
 * @param bytes the body, and then the tag
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Mark(long position, int head, byte[] bytes) {
  static final int SALT_BYTES = 16;
  static final int BODY_BYTES = 48;
  static final int FRAME_BYTES = BODY_BYTES + Frames.OVERHEAD_BYTES;

  private static final int OFFSET_AT = SALT_BYTES;
  private static final int SYNCED_AT = OFFSET_AT + Long.BYTES;
  private static final int PREVIOUS_TAG_AT = SYNCED_AT + Long.BYTES;

  /** Parses the frame at index {@code at} of bytes that go up to {@code end}, or returns null. */
  static @Nullable Mark parse(long position, byte[] block, int at, int end) {
    if (end - at < FRAME_BYTES) {
      return null;
    }
    int head = Frames.headAt(block, at);
    if (head != Frames.head(Frames.MARK, BODY_BYTES)
        && head != Frames.head(Frames.SEAL, BODY_BYTES)) {
      return null;
    }
    Mark mark =
        new Mark(
            position, head, Arrays.copyOfRange(block, at + Frames.HEAD_BYTES, at + FRAME_BYTES));
    return mark.synced() >= 0 && mark.synced() <= position ? mark : null;
  }

  static byte[] body(byte[] salt, LogPoint before, long synced) {
    byte[] body = new byte[BODY_BYTES];
    ByteBuffer out = ByteBuffer.wrap(body).order(LITTLE_ENDIAN);
    out.put(salt).putLong(before.offset()).putLong(synced).put(before.previousTag());
    return body;
  }

  boolean isAuthentic(FileKey key) {
    byte[] body = Arrays.copyOf(bytes, BODY_BYTES);
    return key.segmentCipher(salt())
        .open(Frames.nonce(position, head), body, bytes, BODY_BYTES, 0, new byte[0]);
  }

  boolean isSeal() {
    return Frames.type(head) == Frames.SEAL;
  }

  byte[] salt() {
    return Arrays.copyOf(bytes, SALT_BYTES);
  }

  long synced() {
    return longAt(SYNCED_AT);
  }

  /** The point just before this mark, as the mark itself states it. */
  LogPoint point() {
    byte[] tag = Arrays.copyOfRange(bytes, PREVIOUS_TAG_AT, PREVIOUS_TAG_AT + Aead.TAG_BYTES);
    return new LogPoint(position, longAt(OFFSET_AT), tag);
  }

  private long longAt(int at) {
    return ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getLong(at);
  }
}
