package org.shieldkv.rocksdb.internal.proofs;

import java.util.ArrayList;
import java.util.List;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.internal.proofs.Hasher;
import org.shieldkv.internal.proofs.KeyRange;

/**
 * Where things are among the notes. A run's tree is cut into pages: those of level 0 hold leaves,
 * and each above holds the first keys and the hashes of pages of the level below.
 */
final class PageLayout {
  /** The rows of a tree that one page spans. */
  static final int LEAF_ROWS = 4;

  static final int INNER_ROWS = 5;

  static final int PAGE_LEAVES = 1 << LEAF_ROWS;
  static final int PAGE_CHILDREN = 1 << INNER_ROWS;

  // What changes often sorts after the pages, so that RocksDB need not rewrite those of old runs.
  private static final byte PAGE = 'p';
  static final byte[] CATALOG = {'s'};
  private static final byte DIGEST = 't';

  static final KeyRange DIGESTS = new KeyRange(new byte[] {DIGEST}, new byte[] {DIGEST + 1});

  private PageLayout() {}

  static byte[] page(long run, int level, long number) {
    return new Encoder(18).u8(PAGE).u64(run).u8(level).u64(number).toBytes();
  }

  /** The pages of the runs from {@code first} and before {@code end}. */
  static KeyRange pagesOf(long first, long end) {
    return new KeyRange(page(first, 0, 0), page(end, 0, 0));
  }

  static byte[] digest(long sequence) {
    return new Encoder().u8(DIGEST).u64(sequence).toBytes();
  }

  static long pagesAt(int level, long leaves) {
    return ((leaves - 1) >>> (LEAF_ROWS + level * INNER_ROWS)) + 1;
  }

  /** The level that has one page. */
  static int topLevel(long leaves) {
    int level = 0;
    while (pagesAt(level, leaves) > 1) {
      level++;
    }
    return level;
  }

  /** All rows over {@code row}, itself first and the root last. */
  static List<byte[]> rowsOver(byte[] row, Hasher hasher) {
    List<byte[]> rows = new ArrayList<>(List.of(row));
    for (byte[] top = row; top.length > Sha256.BYTES; rows.add(top)) {
      top = hasher.parents(top);
    }
    return rows;
  }
}
