package org.shieldkv.internal.format;

import java.util.Arrays;
import org.shieldkv.internal.crypto.Aead;

/** A place between two frames: its position, its logical offset and the tag before it. */
@SuppressWarnings("ArrayRecordComponent") // The tag is never changed, and continues() compares it.
record LogPoint(long position, long offset, byte[] previousTag) {
  static LogPoint start(FileHeader header) {
    return new LogPoint(FileHeader.BYTES, 0, header.firstTag());
  }

  /** The point after the frame that starts here, and at index {@code at} of {@code bytes}. */
  LogPoint after(byte[] bytes, int at) {
    int head = Frames.headAt(bytes, at);
    int length = Frames.bodyLength(head);
    int tagAt = at + Frames.HEAD_BYTES + length;
    return new LogPoint(
        position + Frames.paddedBytes(position, length),
        offset + (Frames.type(head) == Frames.DATA ? length : 0),
        Arrays.copyOfRange(bytes, tagAt, tagAt + Aead.TAG_BYTES));
  }

  boolean continues(LogPoint reached) {
    return offset == reached.offset && Arrays.equals(previousTag, reached.previousTag);
  }

  boolean startsBlock() {
    return position == Frames.blockStart(position);
  }
}
