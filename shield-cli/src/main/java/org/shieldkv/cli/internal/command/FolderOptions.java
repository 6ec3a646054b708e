package org.shieldkv.cli.internal.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.rocksdb.Location;
import picocli.CommandLine.Option;

/** The folders that a database has beside its own. */
public final class FolderOptions {
  public static final String PATHS =
      "A database, a backup folder, one file, any folder above those, or HBase's root as a shield:// URI.";

  public static final String WAL_DIR =
      "The folder of the write-ahead logs, in place of the saved one.";

  @Option(names = "--wal-dir", paramLabel = "DIR", description = WAL_DIR)
  private @Nullable String walFolder;

  @Option(
      names = "--folder",
      paramLabel = "DIR",
      description = "One of the database's db_paths or cf_paths, or its db_log_dir. Repeatable.")
  private List<Path> others = new ArrayList<>();

  /** The path may be a URI. */
  public Location locate(String database) {
    if (database.matches("(?!file:)[A-Za-z][\\w+.-]*:///.*")) {
      throw Failure.usage("Name the host too, as in hdfs://namenode:8020/db");
    }
    Location location = Location.of(requireNamed(Path.of(database)));
    for (Path folder : others) {
      location = location.withFolder(requireNamed(folder));
    }
    return walFolder == null ? location : location.withWalFolder(local(walFolder));
  }

  List<Location> locate(List<String> databases) {
    if (databases.size() != 1 && (walFolder != null || !others.isEmpty())) {
      throw Failure.usage("--wal-dir and --folder describe one database; name just one");
    }
    return databases.stream().map(this::locate).toList();
  }

  RootFiles openRoot(List<String> uris, Optional<String> anchorName, ShieldSettings settings)
      throws IOException {
    if (!others.isEmpty()) {
      throw Failure.usage("--folder is for a database, not for a shield:// folder");
    }
    return openRoot(uris, walFolder, withAnchorName(settings, anchorName.orElse(null)));
  }

  /** HBase's root, with its {@code hbase.wal.dir} if that is elsewhere. */
  public static RootFiles openRoot(
      List<String> uris, @Nullable String walFolder, ShieldSettings settings) throws IOException {
    return RootFiles.open(
        Stream.concat(uris.stream(), Stream.ofNullable(walFolder)).toList(), settings);
  }

  /** Applies {@code --anchor-name}, if it is given. */
  public static ShieldSettings withAnchorName(ShieldSettings settings, @Nullable String name) {
    return name == null ? settings : settings.toBuilder().set("shield.anchor.name", name).build();
  }

  public static Path local(String path) {
    if (path.matches("[A-Za-z][\\w+.-]*://.*")) {
      throw Failure.usage("Name a local path");
    }
    return requireNamed(Path.of(path));
  }

  public static String requireNamed(String path) {
    requireNamed(Path.of(path));
    return path;
  }

  /** An unset shell variable must not stand for the working folder. */
  public static Path requireNamed(Path path) {
    if (path.toString().isEmpty()) {
      throw Failure.usage("A path is empty; write . for the working folder");
    }
    return path;
  }
}
