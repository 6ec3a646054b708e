package org.shieldkv.rocksdb.internal.proofs;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** A cache of at most 32 MiB of inner pages, in which each has one possible place. Thread-safe. */
final class PageCache {
  private static final int SLOTS = 4096;
  private static final int MAX_CACHED_BYTES = 6 << 10;

  private record Slot(long run, int level, long number, InnerPage page) {}

  private final VersionedDatabase database;
  private final AtomicReferenceArray<@Nullable Slot> slots = new AtomicReferenceArray<>(SLOTS);

  PageCache(VersionedDatabase database) {
    this.database = database;
  }

  InnerPage get(Run run, int level, long number) {
    // The many pages of level 1 have their own half, and so do not push out those above.
    int place =
        (int) ((run.number() * 641 + level * 131L + number) & (SLOTS / 2 - 1)) * 2
            + (level == 1 ? 0 : 1);
    Slot slot = slots.get(place);
    if (slot != null && slot.run == run.number() && slot.level == level && slot.number == number) {
      return slot.page;
    }
    byte[] stored = stored(run, level, number);
    InnerPage page = InnerPage.read(stored);
    if (stored.length <= MAX_CACHED_BYTES) {
      slots.set(place, new Slot(run.number(), level, number, page));
    }
    return page;
  }

  /** A page of any level, from the database. */
  byte[] stored(Run run, int level, long number) {
    byte[] page = database.note(PageLayout.page(run.number(), level, number));
    if (page == null) {
      throw run.damaged();
    }
    return page;
  }
}
