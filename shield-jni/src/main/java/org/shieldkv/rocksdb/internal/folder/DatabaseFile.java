package org.shieldkv.rocksdb.internal.folder;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.maintenance.FileInfo;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.storage.FileErrors;
import org.shieldkv.rocksdb.internal.storage.Volume;
import org.shieldkv.rocksdb.internal.storage.Volumes;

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

  /** With what its header claims. */
  FileInfo inspect(Volumes volumes) throws IOException {
    Volume volume = volumes.of(path);
    Volume.Attributes file = volume.attributesOf(path);
    Classification header;
    if (file.isRegular()) {
      try (Volume.Input input = volume.open(path)) {
        header = Classification.of(input, path.toString());
      }
    } else {
      ShieldException refusal =
          FileErrors.damaged(path, "is not a regular file; restore it from a backup");
      header =
          new Classification(Classification.Kind.DAMAGED, Optional.empty(), Optional.of(refusal));
    }
    String word = kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
    return FileInfo.of(path.toString(), word, file.bytes(), file.modified(), header);
  }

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
