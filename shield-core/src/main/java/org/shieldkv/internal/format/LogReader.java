package org.shieldkv.internal.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.format.Verification.Damage;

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
    if (!endsIn(last, tail)) {
      tail.moveToEnd(last);
    }
    return tail.point().offset();
  }

  @Override
  public OptionalLong sealedLength() throws IOException {
    LogCursor tail = new LogCursor(input, key);
    return endsIn(tail.marks().last(), tail)
        ? OptionalLong.of(tail.point().offset())
        : OptionalLong.empty();
  }

  @Override
  public OptionalLong firstSyncedLength() throws IOException {
    LogCursor walk = new LogCursor(input, key);
    while (walk.next()) {
      if (walk.synced() > 0) {
        return OptionalLong.of(walk.point().offset());
      }
    }
    return OptionalLong.empty();
  }

  /** Goes on after damage, and looks at what lies beyond the end. */
  @Override
  public Verification verify() throws IOException {
    LogCursor walk = new LogCursor(input, key);
    List<Damage> damage = new ArrayList<>();
    long contentBytes = 0;
    for (boolean more = true; more; ) {
      try {
        more = walk.next();
        contentBytes = damage.isEmpty() ? walk.point().offset() : contentBytes;
      } catch (DamageException e) {
        damage.add(Damage.of(e));
        Mark resume = walk.marks().first(e.position(), any -> true);
        if (resume == null || damage.size() == Verification.MAX_DAMAGE) {
          return new Verification(contentBytes, damage, false, 0);
        }
        walk.moveTo(resume);
      }
    }
    long unreadable = countNonZero(input, walk.point().position());
    return new Verification(contentBytes, damage, walk.isSealed(), unreadable);
  }

  /** Whether {@code last} is a seal at the very end, in which case {@code tail} has passed it. */
  private boolean endsIn(@Nullable Mark last, LogCursor tail) throws IOException {
    if (last == null || !last.isSeal()) {
      return false;
    }
    tail.moveTo(last);
    return tail.next() && tail.point().position() == input.size();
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

  static long countNonZero(PositionedInput input, long from) throws IOException {
    byte[] block = new byte[Frames.BLOCK_BYTES];
    long count = 0;
    long size = input.size();
    for (long start = from; start < size; start = Frames.blockEnd(start)) {
      int length = Frames.readRestOfBlock(input, start, block);
      for (int i = 0; i < length; i++) {
        count += block[i] == 0 ? 0 : 1;
      }
    }
    return count;
  }
}
