package org.shieldkv.rocksdb.internal.proofs;

import java.util.ArrayList;
import java.util.List;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.rocksdb.internal.Edit;

/** Stores the pages of a new run, many at a time. For one thread. */
final class PageWriter {
  /** Writers of records wait for each batch. */
  private static final int BATCH_BYTES = 128 << 10;

  private final VersionedDatabase database;
  private final long run;
  private final Encoder page = new Encoder();
  private final List<Edit> batch = new ArrayList<>();
  private int batchBytes;

  PageWriter(VersionedDatabase database, long run) {
    this.database = database;
    this.run = run;
  }

  void leaves(long number, List<Leaf> leaves) {
    for (Leaf leaf : leaves) {
      leaf.write(page);
    }
    add(PageLayout.page(run, 0, number), page.drain());
  }

  void inner(int level, long number, InnerPage inner) {
    add(PageLayout.page(run, level, number), inner.toBytes());
  }

  void flush() {
    if (!batch.isEmpty()) {
      database.writeNotes(batch);
      batch.clear();
      batchBytes = 0;
    }
  }

  private void add(byte[] key, byte[] content) {
    batch.add(new Edit(key, content));
    batchBytes += content.length;
    if (batchBytes >= BATCH_BYTES) {
      flush();
    }
  }
}
