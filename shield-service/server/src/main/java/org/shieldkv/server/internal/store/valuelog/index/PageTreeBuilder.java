package org.shieldkv.server.internal.store.valuelog.index;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds a tree from left to right, out of leaf entries and whole old subtrees. It holds less than
 * two pages for each level. Only the last page of a level can be under a quarter of the usual size.
 */
final class PageTreeBuilder {

  /** The entries that wait for a page. */
  private static final class Level {
    final List<TreePage.Item> items = new ArrayList<>();
    int bytes;
  }

  private final Function<byte[], PageRef> store;
  private final int pageBytes;
  private final List<Level> levels = new ArrayList<>();

  PageTreeBuilder(Function<byte[], PageRef> store, int pageBytes) {
    this.store = store;
    this.pageBytes = pageBytes;
  }

  void add(int level, TreePage.Item item) {
    while (levels.size() <= level) {
      levels.add(new Level());
    }
    Level waiting = levels.get(level);
    waiting.items.add(item);
    waiting.bytes += item.size();
    // With at least two entries in a page, a tree of the longest keys still narrows.
    if (waiting.bytes > pageBytes * 3 / 2 && waiting.items.size() >= 4) {
      int count = 0;
      for (int bytes = 0;
          count < 2 || (bytes < pageBytes && count < waiting.items.size() - 2);
          count++) {
        bytes += waiting.items.get(count).size();
      }
      emit(level, count);
    }
  }

  /**
   * Adds an old page of {@code level} as it is. Returns false if what waits is too little to make
   * pages of; the caller then adds that page's entries.
   */
  boolean tryKeep(int level, TreePage.Item page) {
    for (int below = 0; below <= level && below < levels.size(); below++) {
      Level waiting = levels.get(below);
      if (!waiting.items.isEmpty()) {
        if (waiting.bytes < pageBytes / 4 || (below > 0 && waiting.items.size() < 2)) {
          return false;
        }
        emit(below, waiting.items.size());
      }
    }
    add(level + 1, page);
    return true;
  }

  /** Returns the root, or null for an empty tree. */
  @Nullable PageRef finish() {
    for (int level = 0; level < levels.size(); level++) {
      List<TreePage.Item> items = levels.get(level).items;
      if (level > 0 && level == levels.size() - 1 && items.size() == 1) {
        return PageRef.of(items.get(0).payload());
      }
      if (!items.isEmpty()) {
        emit(level, items.size());
      }
    }
    return null;
  }

  private void emit(int level, int count) {
    Level waiting = levels.get(level);
    List<TreePage.Item> taken = waiting.items.subList(0, count);
    byte[] page = TreePage.encode(level, taken);
    byte[] first = taken.get(0).key();
    waiting.bytes -= page.length - 1;
    taken.clear();
    add(level + 1, new TreePage.Item(first, store.apply(page).toBytes()));
  }
}
