package org.shieldkv.server.internal.store.valuelog;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.keys.KeySource;
import org.shieldkv.server.internal.store.valuelog.files.LogFolder;
import org.shieldkv.server.internal.store.valuelog.index.Index;

/**
 * What a {@link ValueLogBackend} is made of.
 *
 * @param anchorLag zero, unless the newest logs are on a trusted volume
 * @param memtableBytes for each of the two
 * @param logBytes the usual size of a value log
 */
public record BackendParts(
    LogFolder folder,
    Index index,
    Anchor anchor,
    Slot slot,
    Duration anchorLag,
    KeySource keys,
    long memtableBytes,
    int logBytes)
    implements Closeable {
  CheckpointFiles checkpoints() {
    return new CheckpointFiles(folder, keys, slot.store());
  }

  /** The folder goes last, since it holds the lock. */
  @Override
  public void close() throws IOException {
    try (folder;
        keys;
        anchor) {
      index.close();
    }
  }
}
