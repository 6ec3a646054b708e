package org.shieldkv.rocksdb.internal.folder;

import java.nio.file.Path;
import java.util.Comparator;
import org.shieldkv.internal.text.Printable;

/**
 * One of RocksDB's files.
 *
 * @param number the number in its name, or 0
 */
public record DatabaseFile(Path path, FileKind kind, long number) {
  static final Comparator<DatabaseFile> ORDER =
      Comparator.comparing(DatabaseFile::kind)
          .thenComparing(DatabaseFile::number)
          .thenComparing(DatabaseFile::path);

  public String name() {
    return String.valueOf(path.getFileName());
  }

  /** The name under which it is pinned. A table may be stored under LevelDB's extension. */
  public String pinnedName() {
    return name().replace(".ldb", ".sst");
  }

  /** The path, safe to show. */
  @Override
  public String toString() {
    return Printable.of(path);
  }
}
