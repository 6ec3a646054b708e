package org.shieldkv.internal.format;

import java.io.IOException;
import java.util.Arrays;

/** Reads the log layout: in order, from any offset, and while the log grows. */
final class LogReader implements ContentReader {
  private final PositionedInput input;
  private final FileKey key;
  private final LogCursor cursor;

  LogReader(PositionedInput input, FileKey key) {
    this.input = input;
    this.key = key;
    this.cursor = new LogCursor(input, key);
  }

  @Override
  public int read(long offset, byte[] buffer, int from, int length) throws IOException {
    if (offset < cursor.dataOffset()) {
      cursor.moveTo(null);
    }
    byte[] searchedSegment = {};
    while (offset >= cursor.point().offset()) {
      if (offset - cursor.point().offset() > Frames.BLOCK_BYTES
          && !Arrays.equals(cursor.salt(), searchedSegment)) {
        searchedSegment = cursor.salt();
        jumpTowards(offset);
      }
      if (!cursor.next()) {
        return -1;
      }
    }
    return cursor.copy(offset, buffer, from, length);
  }

  @Override
  public long length() throws IOException {
    LogCursor tail = new LogCursor(input, key);
    Mark last = tail.marks().last();
    if (last != null && last.isSeal()) {
      tail.moveTo(last);
      if (tail.next() && tail.point().position() == input.size()) {
        return tail.point().offset();
      }
    }
    tail.moveToEnd(last);
    return tail.point().offset();
  }

  @Override
  public Verification verify() throws IOException {
    return LogVerifier.verify(input, key);
  }

  /**
   * Bisects for the last block of this segment that starts at or before {@code offset}. Other
   * segments are entered only through their first mark, which ties them to what came before.
   */
  private void jumpTowards(long offset) throws IOException {
    byte[] segment = cursor.salt();
    long low = cursor.point().position() / Frames.BLOCK_BYTES + 1;
    long high = (input.size() - 1) / Frames.BLOCK_BYTES;
    while (low <= high) {
      long middle = (low + high) >>> 1;
      Mark mark = cursor.marks().at(middle * Frames.BLOCK_BYTES);
      if (mark != null && Arrays.equals(mark.salt(), segment) && mark.point().offset() <= offset) {
        cursor.moveTo(mark);
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
  }
}
