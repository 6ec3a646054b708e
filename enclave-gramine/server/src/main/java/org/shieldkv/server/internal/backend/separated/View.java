package org.shieldkv.server.internal.backend.separated;

import org.jspecify.annotations.Nullable;
import org.shieldkv.server.internal.backend.index.Index;
import org.shieldkv.server.internal.backend.logs.Pointer;
import org.shieldkv.server.internal.backend.logs.Position;

/**
 * The store at one moment.
 *
 * @param frozen what a checkpoint is merging into the index, or else empty
 */
record View(Memtable active, Memtable frozen, Position visible) {
  @Nullable Pointer get(byte[] key, Index index) {
    Memtable.Version version = active.get(key, visible);
    version = version == null ? frozen.get(key, visible) : version;
    return version == null ? index.get(key) : version.value();
  }

  void scan(byte[] from, Index index, Index.Visitor visitor) {
    active.over(frozen.over(index::scan, visible), visible).scan(from, visitor);
  }
}
