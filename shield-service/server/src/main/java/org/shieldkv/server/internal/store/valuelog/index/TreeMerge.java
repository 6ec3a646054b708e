package org.shieldkv.server.internal.store.valuelog.index;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.server.internal.store.valuelog.files.ValuePointer;

/** One merge: it writes anew the pages that change and those above them, and keeps the rest. */
final class TreeMerge {
  private final TreePages pages;
  private final PageTreeBuilder builder;
  private final Consumer<ValuePointer> replaced;
  private final LongStream.Builder freed = LongStream.builder();

  TreeMerge(TreePages pages, PageTreeBuilder builder, Consumer<ValuePointer> replaced) {
    this.pages = pages;
    this.builder = builder;
    this.replaced = replaced;
  }

  /** Returns the new root. Null is an empty tree. */
  @Nullable PageRef run(@Nullable PageRef root, List<Index.Change> changes) {
    if (root == null) {
      changes.forEach(this::add);
    } else if (changes.isEmpty()) {
      return root;
    } else {
      rewrite(root, changes);
    }
    return builder.finish();
  }

  /** The numbers of the pages that only the old tree has. */
  long[] freed() {
    return freed.build().toArray();
  }

  private void rewrite(PageRef ref, List<Index.Change> changes) {
    TreePage page = pages.readOnce(ref);
    freed.add(ref.number());
    if (page.level() == 0) {
      rewriteLeaf(page, changes);
      return;
    }
    int from = 0;
    for (int child = 0; child < page.count(); child++) {
      int to = from;
      while (to < changes.size()
          && (child == page.count() - 1 || page.compare(child + 1, changes.get(to).key()) > 0)) {
        to++;
      }
      if (to > from
          || !builder.tryKeep(
              page.level() - 1, new TreePage.Item(page.key(child), page.payload(child)))) {
        rewrite(PageRef.of(page.payload(child)), changes.subList(from, to));
      }
      from = to;
    }
  }

  private void rewriteLeaf(TreePage page, List<Index.Change> changes) {
    int next = 0;
    for (int index = 0; index < page.count(); index++) {
      while (next < changes.size() && page.compare(index, changes.get(next).key()) > 0) {
        add(changes.get(next++));
      }
      if (next < changes.size() && page.compare(index, changes.get(next).key()) == 0) {
        replaced.accept(ValuePointer.of(page.payload(index)));
        add(changes.get(next++));
      } else {
        builder.add(0, new TreePage.Item(page.key(index), page.payload(index)));
      }
    }
    changes.subList(next, changes.size()).forEach(this::add);
  }

  private void add(Index.Change change) {
    ValuePointer pointer = change.pointer();
    if (pointer != null) {
      builder.add(0, new TreePage.Item(change.key(), pointer.toBytes()));
    }
  }
}
