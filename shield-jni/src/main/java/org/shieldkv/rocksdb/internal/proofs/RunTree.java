package org.shieldkv.rocksdb.internal.proofs;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.internal.proofs.Hasher;

/** Finds the leaves and hashes of one run for one proof. For one thread. */
final class RunTree {
  private final class LeafPage {
    final long number;
    final List<Leaf> leaves;
    private @Nullable List<byte[]> rows;

    LeafPage(long number) {
      this.number = number;
      this.leaves = Leaf.readPage(pages.stored(run, 0, number));
      if (leaves.size()
          != Math.min(PageLayout.PAGE_LEAVES, run.leaves() - number * PageLayout.PAGE_LEAVES)) {
        throw run.damaged();
      }
    }

    List<byte[]> rows() {
      if (rows == null) {
        rows = PageLayout.rowsOver(Leaf.rowOf(leaves, hasher), hasher);
      }
      return rows;
    }
  }

  private final Run run;
  private final PageCache pages;
  private final Hasher hasher;

  /** The path needs only the pages at the two ends of a window. */
  private @Nullable LeafPage firstRead;

  private @Nullable LeafPage lastRead;

  RunTree(Run run, PageCache pages, Hasher hasher) {
    this.run = run;
    this.pages = pages;
    this.hasher = hasher;
  }

  /** The place of the last leaf that is not after {@code key}, or 0. */
  long floor(byte[] key) {
    long number = 0;
    for (int level = PageLayout.topLevel(run.leaves()); level > 0; level--) {
      number = number * PageLayout.PAGE_CHILDREN + pages.get(run, level, number).childFor(key);
    }
    List<Leaf> leaves = page(number).leaves;
    int place = leaves.size() - 1;
    while (place > 0 && Arrays.compareUnsigned(leaves.get(place).key, key) > 0) {
      place--;
    }
    return number * PageLayout.PAGE_LEAVES + place;
  }

  Leaf leaf(long place) {
    return page(place / PageLayout.PAGE_LEAVES).leaves.get((int) (place % PageLayout.PAGE_LEAVES));
  }

  /** Writes the hashes that lead from the leaves {@code first} to {@code last} up to the root. */
  void writePath(long first, long last, Encoder out) {
    long lastLeaf = run.leaves() - 1;
    for (int row = 0; lastLeaf >>> row > 0; row++) {
      if ((first >>> row) % 2 == 1) {
        writeNode(row, (first >>> row) - 1, out);
      }
      if ((last >>> row) % 2 == 0 && last >>> row < lastLeaf >>> row) {
        writeNode(row, (last >>> row) + 1, out);
      }
    }
  }

  private void writeNode(int row, long place, Encoder out) {
    boolean low = row < PageLayout.LEAF_ROWS;
    int rowInPage = low ? row : (row - PageLayout.LEAF_ROWS) % PageLayout.INNER_ROWS;
    int width = (low ? PageLayout.PAGE_LEAVES : PageLayout.PAGE_CHILDREN) >> rowInPage;
    List<byte[]> rows =
        low
            ? page(place / width).rows()
            : pages
                .get(run, 1 + (row - PageLayout.LEAF_ROWS) / PageLayout.INNER_ROWS, place / width)
                .rows();
    int offset = (int) (place % width) * Sha256.BYTES;
    if (rowInPage >= rows.size() || offset >= rows.get(rowInPage).length) {
      throw run.damaged();
    }
    out.raw(rows.get(rowInPage), offset, Sha256.BYTES);
  }

  private LeafPage page(long number) {
    if (firstRead == null) {
      firstRead = new LeafPage(number);
    }
    if (firstRead.number == number) {
      return firstRead;
    }
    if (lastRead == null || lastRead.number != number) {
      lastRead = new LeafPage(number);
    }
    return lastRead;
  }
}
