package org.shieldkv.internal.format;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Walks a log frame by frame, and tells a torn end from damage. */
final class LogCursor {
  private final PositionedInput input;
  private final FileKey key;
  private final MarkSearch marks;

  /** The bytes from {@link #windowStart}, which reach no further than the end of its block. */
  private final byte[] window = new byte[Frames.BLOCK_BYTES];

  private long windowStart;
  private int windowLength;

  private final byte[] body = new byte[Frames.BLOCK_BYTES];
  private int dataLength;
  private int metadataLength;
  private LogPoint point;
  private byte[] salt = {};
  private long synced;
  private boolean sealed;

  LogCursor(PositionedInput input, FileKey key) {
    this.input = input;
    this.key = key;
    this.marks = new MarkSearch(input, mark -> mark.isAuthentic(key));
    this.point = LogPoint.start(key.header());
  }

  MarkSearch marks() {
    return marks;
  }

  /** The point after the last good frame. */
  LogPoint point() {
    return point;
  }

  /** The salt of the current segment; empty before the first mark. */
  byte[] salt() {
    return salt;
  }

  /** The largest synced length in the marks that were passed. */
  long synced() {
    return synced;
  }

  /** Whether the last good frame was a seal. */
  boolean isSealed() {
    return sealed;
  }

  /** The logical offset from which {@link #copy} can serve, up to that of {@link #point}. */
  long dataOffset() {
    return point.offset() - dataLength;
  }

  int copy(long offset, byte[] buffer, int from, int length) {
    int count = (int) Math.min(length, point.offset() - offset);
    System.arraycopy(body, (int) (offset - dataOffset()), buffer, from, count);
    return count;
  }

  /** The body of the frame that {@link #next} just passed, if that was metadata; else empty. */
  byte[] metadata() {
    return Arrays.copyOf(body, metadataLength);
  }

  /** Moves to just before an authentic mark, or to the start of the log if there is none. */
  void moveTo(@Nullable Mark mark) {
    point = mark == null ? LogPoint.start(key.header()) : mark.point();
    salt = mark == null ? new byte[0] : mark.salt();
    dataLength = 0;
    sealed = false;
  }

  /**
   * Passes one good frame. At the end of the log it returns false and keeps nothing of the bad
   * tail, so that a later call finds what a live writer has added.
   */
  boolean next() throws IOException {
    if (passFrame() || passFreshFrame()) {
      return true;
    }
    long position = point.position();
    Mark proof = marks.first(position, mark -> mark.synced() > position);
    if (proof == null) {
      return false;
    }
    // A live writer may have finished this frame, and synced it, during the search.
    if (passFreshFrame()) {
      return true;
    }
    throw new DamageException(
        key.name(),
        position,
        "a frame is bad, and the mark at " + proof.position() + " shows that it had been synced");
  }

  /** Moves to where a reader would end, reading only what {@code last} does not call synced. */
  void moveToEnd(@Nullable Mark last) throws IOException {
    Mark start = null;
    long end = last == null ? 0 : last.synced();
    for (; start == null && end > FileHeader.BYTES; end = Frames.blockStart(end - 1)) {
      start = marks.at(Frames.blockStart(end - 1));
    }
    moveTo(start);
    boolean more = true;
    while (more) {
      more = next();
    }
    synced = Math.max(synced, last == null ? 0 : last.synced());
  }

  private boolean passFreshFrame() throws IOException {
    windowStart = point.position();
    windowLength = 0;
    windowLength = Frames.readRestOfBlock(input, windowStart, window);
    boolean good = passFrame();
    if (!good) {
      windowLength = 0;
    }
    return good;
  }

  private boolean passFrame() {
    dataLength = 0;
    metadataLength = 0;
    long position = point.position();
    if (position < windowStart || position + Frames.HEAD_BYTES > windowStart + windowLength) {
      return false;
    }
    int at = (int) (position - windowStart);
    int head = Frames.headAt(window, at);
    int length = Frames.bodyLength(head);
    int tagEnd = at + Frames.OVERHEAD_BYTES + length;
    int end = at + Frames.paddedBytes(position, length);
    if (tagEnd > end || end > windowLength || !Frames.isZero(window, tagEnd, end)) {
      return false;
    }
    if (Frames.isEncrypted(head)) {
      if (point.startsBlock()
          || !Frames.open(key.segmentCipher(salt), position, window, at, body)) {
        return false;
      }
      dataLength = Frames.type(head) == Frames.DATA ? length : 0;
      metadataLength = length - dataLength;
      sealed = false;
    } else {
      Mark mark = Mark.parse(position, window, at, end);
      if (mark == null || !mark.point().continues(point) || !mark.isAuthentic(key)) {
        return false;
      }
      salt = mark.salt();
      synced = Math.max(synced, mark.synced());
      sealed = mark.isSeal();
    }
    point = point.after(window, at);
    return true;
  }
}
