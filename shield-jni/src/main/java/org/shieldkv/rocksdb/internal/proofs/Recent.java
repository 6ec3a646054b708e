package org.shieldkv.rocksdb.internal.proofs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.shieldkv.internal.proofs.Versions;

/** The versions that no run holds yet, in the order of their writes. For one thread at a time. */
final class Recent {
  /** A leaf and its two arrays, without the key's bytes. */
  private static final int ENTRY_BYTES = 112;

  private final List<Leaf> leaves = new ArrayList<>();
  private long heapBytes;

  /** {@code leaf} has one version. */
  void add(Leaf leaf) {
    leaves.add(leaf);
    heapBytes += ENTRY_BYTES + leaf.key.length;
  }

  int size() {
    return leaves.size();
  }

  long heapBytes() {
    return heapBytes;
  }

  Merge.Source sorted() {
    leaves.sort(
        (a, b) -> {
          int order = Arrays.compareUnsigned(a.key, b.key);
          return order != 0
              ? order
              : Long.compare(Versions.time(b.versions, 0), Versions.time(a.versions, 0));
        });
    Iterator<Leaf> rest = leaves.iterator();
    return () -> rest.hasNext() ? rest.next() : null;
  }
}
