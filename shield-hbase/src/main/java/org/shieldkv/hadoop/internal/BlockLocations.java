package org.shieldkv.hadoop.internal;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.BlockLocation;

/** Tells where content lies, by spreading it evenly over the stored blocks. */
public final class BlockLocations {
  private BlockLocations() {}

  /** Those of {@code stored}, all the blocks of a file, that hold some of the given range. */
  public static BlockLocation[] of(
      BlockLocation[] stored, long contentBytes, long start, long length) {
    if (start < 0 || length < 0) {
      throw new IllegalArgumentException("Invalid start or len parameter");
    }
    List<BlockLocation> found = new ArrayList<>();
    long offset = 0;
    for (BlockLocation block : stored) {
      long end =
          Math.round(
              contentBytes * (double) endOf(block) / Math.max(1, endOf(stored[stored.length - 1])));
      if (end > offset && end > start && offset - start < Math.max(1, length)) {
        BlockLocation shown = new BlockLocation(block);
        shown.setOffset(offset);
        shown.setLength(end - offset);
        found.add(shown);
      }
      offset = end;
    }
    return found.toArray(BlockLocation[]::new);
  }

  private static long endOf(BlockLocation block) {
    return block.getOffset() + block.getLength();
  }
}
