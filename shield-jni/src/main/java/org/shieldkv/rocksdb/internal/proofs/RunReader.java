package org.shieldkv.rocksdb.internal.proofs;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.proofs.Hasher;
import org.shieldkv.internal.proofs.KeyRange;

/**
 * The leaves of a stored run, as the input of a merge. It rebuilds the tree from the very leaves
 * that it hands out, and fails at the end unless that has the run's root. For one thread.
 */
final class RunReader implements Merge.Source {
  private static final int BATCH_BYTES = 256 << 10;

  private final VersionedDatabase database;
  private final Run run;
  private final MerkleTreeBuilder rebuilt;
  private final Queue<Leaf> ready = new ArrayDeque<>();
  private long pagesRead;
  private int batchBytes;

  RunReader(VersionedDatabase database, Run run, Hasher hasher) {
    this.database = database;
    this.run = run;
    this.rebuilt = new MerkleTreeBuilder(run.number(), hasher, null);
  }

  @Override
  public @Nullable Leaf next() {
    if (ready.isEmpty()) {
      batchBytes = 0;
      database.scanNotes(
          new KeyRange(
              PageLayout.page(run.number(), 0, pagesRead), PageLayout.page(run.number(), 1, 0)),
          (key, page) -> {
            ready.addAll(Leaf.readPage(page));
            pagesRead++;
            batchBytes += page.length;
            return batchBytes < BATCH_BYTES;
          });
    }
    Leaf leaf = ready.poll();
    if (leaf != null) {
      rebuilt.add(leaf);
    } else if (!Arrays.equals(rebuilt.finish().map(Run::root).orElse(null), run.root())) {
      throw run.damaged();
    }
    return leaf;
  }
}
