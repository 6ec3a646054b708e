package org.shieldkv.hbase.internal;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.regionserver.TimeRangeTracker;

/** What HBase wants to know of a store file, gathered cell by cell. */
final class CellSummary {
  private static final int MAX_SAMPLES = 128;

  final TimeRangeTracker times = TimeRangeTracker.create(TimeRangeTracker.Type.NON_SYNC);
  long earliestPut = HConstants.LATEST_TIMESTAMP;
  long maxSequenceId;
  long familyDeletes;
  long cells;
  long bytes;
  boolean hasTags;
  byte[] lastKey = {};

  /** The keys at every multiple of {@link #stride} bytes. */
  private final List<byte[]> samples = new ArrayList<>();

  private long stride = 1 << 10;

  void add(byte[] key, Cell cell) {
    times.includeTimestamp(cell);
    if (CellCodec.typeOf(cell) == Cell.Type.Put.getCode()) {
      earliestPut = Math.min(earliestPut, cell.getTimestamp());
    } else if (PrivateCellUtil.isDeleteFamily(cell)
        || PrivateCellUtil.isDeleteFamilyVersion(cell)) {
      familyDeletes++;
    }
    maxSequenceId = Math.max(maxSequenceId, CellCodec.sequenceIdOf(cell));
    hasTags |= PrivateCellUtil.tagsIterator(cell).hasNext();
    lastKey = key;
    cells++;
    bytes += cell.getSerializedSize();
    while (bytes > samples.size() * stride) {
      samples.add(key);
      if (samples.size() == MAX_SAMPLES) {
        for (int i = 1; i <= MAX_SAMPLES / 2; i++) {
          samples.remove(i);
        }
        stride *= 2;
      }
    }
  }

  byte[] firstKey() {
    return samples.get(0);
  }

  /** Where a region splits. */
  byte[] middleKey() {
    return samples.get(samples.size() / 2);
  }
}
