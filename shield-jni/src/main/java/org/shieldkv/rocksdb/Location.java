package org.shieldkv.rocksdb;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.text.Printable;

/**
 * Where the files of one database, or of one {@code BackupEngine}, are. It is immutable.
 *
 * <p>The folders for write-ahead logs and info logs are found in the database's saved options.
 * RocksDB does not save {@code db_paths} or {@code cf_paths}, so those must be named.
 */
public final class Location {
  private final Path path;
  private final @Nullable Path walFolder;
  private final List<Path> otherFolders;
  private final @Nullable String anchorName;

  private Location(
      Path path, @Nullable Path walFolder, List<Path> otherFolders, @Nullable String anchorName) {
    this.anchorName = anchorName;
    this.path = path;
    this.walFolder = walFolder;
    this.otherFolders = otherFolders;
  }

  /**
   * The path is spelt as for {@code RocksDB.open}: it is taken under any {@code shield.storage},
   * and may be a URI such as {@code Path.of("hdfs://namenode:8020/db")}.
   */
  public static Location of(Path path) {
    return new Location(Objects.requireNonNull(path), null, List.of(), null);
  }

  /**
   * Overrides the saved {@code wal_dir}. A checkpoint or a copy still has the original's among its
   * options, so this is required unless the info log shows that the database was last opened here.
   */
  public Location withWalFolder(Path folder) {
    return new Location(path, Objects.requireNonNull(folder), otherFolders, anchorName);
  }

  /** Adds a folder that holds tables, blob files or info logs of this database. */
  public Location withFolder(Path folder) {
    return new Location(
        path,
        walFolder,
        Stream.concat(otherFolders.stream(), Stream.of(folder)).toList(),
        anchorName);
  }

  /** Names the database's record in {@code shield.anchor}, as its application does. */
  public Location withAnchorName(String name) {
    return new Location(path, walFolder, otherFolders, Objects.requireNonNull(name));
  }

  public Optional<String> anchorName() {
    return Optional.ofNullable(anchorName);
  }

  public Path path() {
    return path;
  }

  public Optional<Path> walFolder() {
    return Optional.ofNullable(walFolder);
  }

  public List<Path> otherFolders() {
    return otherFolders;
  }

  @Override
  public String toString() {
    return Printable.of(path);
  }
}
