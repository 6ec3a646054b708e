package org.shieldkv.rocksdb.internal.proofs;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PrimitiveIterator;
import java.util.stream.LongStream;
import org.shieldkv.internal.proofs.RecordVersions;

/**
 * The versions that no run holds yet. They are packed into one array, since an object for each
 * would cost more to collect and to sort than all their hashes do. For one thread at a time.
 */
final class VersionBuffer {
  /** An entry's start, and its slot while sorting. */
  private static final int INDEX_BYTES = Integer.BYTES + Long.BYTES;

  /**
   * A slot has four bytes of a key, how many of them and one more exist, and the entry's number.
   */
  private static final int STEP_BYTES = 4;

  private static final int LENGTH_BITS = 3;
  private static final int NUMBER_BITS = 28;

  /** Each is a key and then one version. */
  private byte[] entries = new byte[1024];

  /** Of each entry, and of the next. */
  private int[] starts = new int[64];

  private int size;

  /** {@code leaf} has one version. */
  void add(Leaf leaf) {
    int start = starts[size];
    int end = Math.addExact(start, leaf.key.length + RecordVersions.BYTES);
    if (end > entries.length) {
      entries = Arrays.copyOf(entries, Math.max(end, entries.length + entries.length / 4));
    }
    if (++size == starts.length) {
      starts = Arrays.copyOf(starts, 2 * size);
    }
    System.arraycopy(leaf.key, 0, entries, start, leaf.key.length);
    System.arraycopy(leaf.versions, 0, entries, end - RecordVersions.BYTES, RecordVersions.BYTES);
    starts[size] = end;
  }

  int size() {
    return size;
  }

  long heapBytes() {
    return starts[size] + (long) size * INDEX_BYTES;
  }

  Merge.Source sorted() {
    long[] slots = LongStream.range(0, size).toArray();
    sort(slots, 0, size, 0);
    PrimitiveIterator.OfLong rest = Arrays.stream(slots).iterator();
    return () -> rest.hasNext() ? leaf(numberIn(rest.nextLong())) : null;
  }

  /** Sorts slots whose keys agree in their first {@code depth} bytes. */
  private void sort(long[] slots, int from, int to, int depth) {
    for (int i = from; i < to; i++) {
      slots[i] = slotOf(numberIn(slots[i]), depth);
    }
    Arrays.sort(slots, from, to);
    int first = from;
    for (int end = from + 1; end <= to; end++) {
      if (end < to && slots[end] >> NUMBER_BITS == slots[first] >> NUMBER_BITS) {
        continue;
      }
      int number = numberIn(slots[first]);
      if (end - first > 1 && keyEnd(number) - starts[number] > depth + STEP_BYTES) {
        sort(slots, first, end, depth + STEP_BYTES);
      } else if (end - first > 1) {
        sortNewestFirst(slots, first, end);
      }
      first = end;
    }
  }

  private void sortNewestFirst(long[] slots, int from, int to) {
    ByteBuffer all = ByteBuffer.wrap(entries);
    long[] sorted =
        Arrays.stream(slots, from, to)
            .boxed()
            .sorted(Comparator.comparingLong(slot -> -all.getLong(keyEnd(numberIn(slot)))))
            .mapToLong(Long::longValue)
            .toArray();
    System.arraycopy(sorted, 0, slots, from, sorted.length);
  }

  private long slotOf(int number, int depth) {
    int start = starts[number] + depth;
    int left = keyEnd(number) - start;
    long slot = 0;
    for (int i = 0; i < STEP_BYTES; i++) {
      slot = (slot << Byte.SIZE) | (i < left ? entries[start + i] & 0xff : 0);
    }
    slot = (slot << LENGTH_BITS) | Math.min(left, STEP_BYTES + 1);
    return (slot << NUMBER_BITS) | number;
  }

  private Leaf leaf(int number) {
    return new Leaf(
        Arrays.copyOfRange(entries, starts[number], keyEnd(number)),
        Arrays.copyOfRange(entries, keyEnd(number), starts[number + 1]));
  }

  private int keyEnd(int number) {
    return starts[number + 1] - RecordVersions.BYTES;
  }

  private static int numberIn(long slot) {
    return (int) slot & ((1 << NUMBER_BITS) - 1);
  }
}
