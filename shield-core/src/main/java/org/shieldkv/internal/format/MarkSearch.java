package org.shieldkv.internal.format;

import java.io.IOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds marks and seals without following the frames, which damage may have made impossible. */
final class MarkSearch {
  /**
   * Each failure costs a key derivation. No writer can fit more marks in a block than this, so only
   * a block that was made to waste time is given up on.
   */
  static final int MAX_FAILURES_PER_BLOCK = Frames.BLOCK_BYTES / Mark.FRAME_BYTES + 1;

  private final PositionedInput input;
  private final Predicate<Mark> authentic;
  private final byte[] block = new byte[Frames.BLOCK_BYTES];

  MarkSearch(PositionedInput input, Predicate<Mark> authentic) {
    this.input = input;
    this.authentic = authentic;
  }

  /** The first authentic mark after {@code position}, a multiple of 4, that is {@code wanted}. */
  @Nullable Mark first(long position, Predicate<Mark> wanted) throws IOException {
    long size = input.size();
    long start = Math.max(FileHeader.BYTES, position + Frames.ALIGNMENT);
    for (; start < size; start = Frames.blockEnd(start)) {
      Mark mark = searchBlock(start, false, wanted);
      if (mark != null) {
        return mark;
      }
    }
    return null;
  }

  /** The last authentic mark of the file. */
  @Nullable Mark last() throws IOException {
    for (long end = input.size(); end > FileHeader.BYTES; end = Frames.blockStart(end - 1)) {
      Mark mark = searchBlock(Frames.blockStart(end - 1), true, any -> true);
      if (mark != null) {
        return mark;
      }
    }
    return null;
  }

  /** The mark at {@code position}, if there is an authentic one. */
  @Nullable Mark at(long position) throws IOException {
    Mark mark = Mark.parse(position, block, 0, input.read(position, block, 0, Mark.FRAME_BYTES));
    return mark != null && authentic.test(mark) ? mark : null;
  }

  private @Nullable Mark searchBlock(long start, boolean backwards, Predicate<Mark> wanted)
      throws IOException {
    int length = Frames.readRestOfBlock(input, start, block);
    int places = length / Frames.ALIGNMENT;
    int failures = 0;
    for (int i = 0; i < places && failures < MAX_FAILURES_PER_BLOCK; i++) {
      int at = (backwards ? places - 1 - i : i) * Frames.ALIGNMENT;
      Mark mark = Mark.parse(start + at, block, at, length);
      if (mark != null && wanted.test(mark)) {
        if (authentic.test(mark)) {
          return mark;
        }
        failures++;
      }
    }
    return null;
  }
}
