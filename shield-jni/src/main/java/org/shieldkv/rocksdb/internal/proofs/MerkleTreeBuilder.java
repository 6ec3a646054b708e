package org.shieldkv.rocksdb.internal.proofs;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.internal.proofs.Hasher;
import org.shieldkv.internal.proofs.RecordVersions;

/** Builds a run's tree from its leaves in order, holding one page of each level. For one thread. */
final class MerkleTreeBuilder {

  private static final class Level {
    List<byte[]> keys = new ArrayList<>();
    final Encoder hashes = new Encoder();
    long pages;
  }

  private final long number;
  private final Hasher hasher;
  private final @Nullable PageWriter sink;
  private final List<Leaf> page = new ArrayList<>();

  /** From level 1 up. */
  private final List<Level> levels = new ArrayList<>();

  private long leaves;
  private long versions;
  private byte[] first = {};
  private byte[] last = {};

  /** Without a sink, it only finds the root. */
  MerkleTreeBuilder(long number, Hasher hasher, @Nullable PageWriter sink) {
    this.number = number;
    this.hasher = hasher;
    this.sink = sink;
  }

  void add(Leaf leaf) {
    if (leaves++ == 0) {
      first = leaf.key;
    }
    last = leaf.key;
    versions += RecordVersions.count(leaf.versions);
    page.add(leaf);
    if (page.size() == PageLayout.PAGE_LEAVES) {
      endLeafPage();
    }
  }

  /** Empty if there was no leaf. */
  Optional<Run> finish() {
    if (leaves == 0) {
      return Optional.empty();
    }
    if (!page.isEmpty()) {
      endLeafPage();
    }
    int top = PageLayout.topLevel(leaves);
    for (int level = 1; level <= top; level++) {
      if (!levels.get(level - 1).keys.isEmpty()) {
        endInnerPage(level);
      }
    }
    byte[] root = levels.get(top).hashes.toBytes();
    return Optional.of(new Run(number, leaves, versions, root, first, last));
  }

  private void endLeafPage() {
    if (sink != null) {
      sink.leaves((leaves - 1) / PageLayout.PAGE_LEAVES, page);
    }
    addChild(1, page.get(0).key, PageLayout.rowsOver(Leaf.rowOf(page, hasher), hasher));
    page.clear();
  }

  private void endInnerPage(int level) {
    Level open = levels.get(level - 1);
    InnerPage done = new InnerPage(open.keys, PageLayout.rowsOver(open.hashes.drain(), hasher));
    open.keys = new ArrayList<>();
    if (sink != null) {
      sink.inner(level, open.pages++, done);
    }
    addChild(level + 1, done.keys().get(0), done.rows());
  }

  private void addChild(int level, byte[] key, List<byte[]> rows) {
    if (levels.size() < level) {
      levels.add(new Level());
    }
    Level open = levels.get(level - 1);
    open.keys.add(key);
    open.hashes.raw(rows.get(rows.size() - 1));
    if (open.keys.size() == PageLayout.PAGE_CHILDREN) {
      endInnerPage(level);
    }
  }
}
