package org.shieldkv.rocksdb;

import java.nio.file.Path;

/**
 * Follows a {@link Maintenance} operation. It is called on the operation's thread, for each file
 * and about once a mebibyte. To stop the operation, throw: that is as safe as any interruption.
 */
@FunctionalInterface
public interface Progress {
  Progress NONE = (file, doneBytes, totalBytes) -> {};

  /** The bytes are those of one database's files on the storage. */
  void update(Path file, long doneBytes, long totalBytes);
}
