package org.shieldkv.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.shieldkv.rocksdb.Location;
import picocli.CommandLine.Option;

/** The folders that a database has beside its own. */
final class FolderOptions {
  static final String WAL_DIR = "The folder of the write-ahead logs, in place of the saved one.";

  @Option(names = "--wal-dir", paramLabel = "DIR", description = WAL_DIR)
  private @Nullable Path walFolder;

  @Option(
      names = "--folder",
      paramLabel = "DIR",
      description = "One of the database's db_paths or cf_paths, or its db_log_dir. Repeatable.")
  private List<Path> others = new ArrayList<>();

  Location locate(Path database) {
    Location location = Location.of(requireNamed(database));
    for (Path folder : others) {
      location = location.withFolder(requireNamed(folder));
    }
    return walFolder == null ? location : location.withWalFolder(requireNamed(walFolder));
  }

  List<Location> locate(List<Path> databases) {
    if (databases.size() != 1 && (walFolder != null || !others.isEmpty())) {
      throw new Failure(Exit.USAGE, "--wal-dir and --folder describe one database; name just one");
    }
    return databases.stream().map(this::locate).toList();
  }

  /** An unset shell variable must not stand for the working folder. */
  static Path requireNamed(Path path) {
    if (path.toString().isEmpty()) {
      throw new Failure(Exit.USAGE, "A path is empty; write . for the working folder");
    }
    return path;
  }
}
