package org.shieldkv.rocksdb.internal.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.Location;

/** The folders of one database or backup engine, each under one spelling. */
public final class Folders {
  /** RocksDB names its folders in the first lines of an info log. */
  private static final int LOG_START_BYTES = 1 << 20;

  private final Path root;
  private final boolean backups;
  private final Set<Path> data = new LinkedHashSet<>();
  private final Set<Path> infoLogs = new LinkedHashSet<>();
  private Path wals;

  private Folders(Location location) throws IOException {
    root = location.path();
    wals = root;
    if (!Files.readAttributes(root, BasicFileAttributes.class).isDirectory()) {
      throw new NotDirectoryException(root.toString());
    }
    if (Listing.of(root).foreign().stream()
        .anyMatch(file -> String.valueOf(file.getFileName()).startsWith("PLACED-"))) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          location
              + " keeps some kinds of file in other locations, which this does not follow; see docs/hdfs.md");
    }
    backups =
        !isDatabase(root)
            && Stream.of("meta", "private").map(root::resolve).allMatch(Files::isDirectory);
    if (!backups && !isDatabase(root)) {
      throw new ShieldException(
          Listing.of(root).members(FileKind.MANIFEST).isEmpty()
              ? Reason.UNSUPPORTED
              : Reason.DAMAGED,
          location + " has no CURRENT file, so it is not a whole RocksDB database; check the path");
    }
    if (location.walFolder().isPresent()) {
      wals = named(location.walFolder().get());
    }
    for (Path folder : location.otherFolders()) {
      data.add(named(folder));
    }
  }

  /** Only what the location names. This reads no file, and so needs no key. */
  public static Folders named(Location location) throws IOException {
    return new Folders(location);
  }

  /**
   * With the folders in the saved options too. Fails with {@link Reason#CONFLICT} if the saved
   * folder for write-ahead logs may be another database's.
   */
  public static Folders find(Location location, ContentOpener contents) throws IOException {
    Folders folders = new Folders(location);
    Optional<SavedOptions> saved = SavedOptions.of(folders.root, contents);
    Optional<String> logs = saved.flatMap(options -> options.get("db_log_dir"));
    if (logs.isPresent() && isFolder(logs.get())) {
      folders.infoLogs.add(folders.respell(Path.of(logs.get())));
    }
    Optional<String> wals = saved.flatMap(options -> options.get("wal_dir"));
    if (wals.isPresent() && location.walFolder().isEmpty()) {
      folders.wals = folders.confirmed(wals.get(), contents);
    }
    return folders;
  }

  public static boolean isDatabase(Path folder) {
    // Not "exists": a folder that cannot be searched must not pass for an empty one.
    return Files.isDirectory(folder) && !Files.notExists(folder.resolve("CURRENT"));
  }

  public Path root() {
    return root;
  }

  public Path wals() {
    return wals;
  }

  /** Those that the location names for tables. */
  public Set<Path> data() {
    return Collections.unmodifiableSet(data);
  }

  public boolean areBackups() {
    return backups;
  }

  public Listing list() throws IOException {
    return backups ? Listing.ofBackups(root) : Listing.ofDatabase(root, wals, data, infoLogs);
  }

  private Path named(Path folder) throws IOException {
    if (!Files.readAttributes(folder, BasicFileAttributes.class).isDirectory()) {
      throw new NotDirectoryException(folder.toString());
    }
    if (isDatabase(folder) && !Files.isSameFile(folder, root)) {
      throw new ShieldException(
          Reason.CONFLICT, Printable.of(folder) + " is another database; work on it separately");
    }
    return respell(folder);
  }

  private Path respell(Path folder) throws IOException {
    for (Path known : Stream.concat(Stream.of(root, wals), data.stream()).toList()) {
      if (Files.isSameFile(known, folder)) {
        return known;
      }
    }
    Path real = folder.toRealPath();
    Path realRoot = root.toRealPath();
    return real.startsWith(realRoot) ? root.resolve(realRoot.relativize(real)) : folder;
  }

  /**
   * Checkpoints, restored backups and copies keep the options of their original. Following those
   * would replay, rewrite or delete the logs of a database whose lock nobody here holds.
   */
  private Path confirmed(String saved, ContentOpener contents) throws IOException {
    if (isFolder(saved)) {
      Path folder = Path.of(saved);
      if (folder.toRealPath().startsWith(root.toRealPath()) || wasOpenedHere(saved, contents)) {
        return named(folder);
      }
    }
    throw new ShieldException(
        Reason.CONFLICT,
        ("The options of %1$s put its write-ahead logs in %2$s, but it may be a copy of the"
                + " database that those belong to. Name their folder with --wal-dir"
                + " (Location.withWalFolder); for a checkpoint or a restored backup it is %1$s")
            .formatted(Printable.of(root), Printable.of(saved)));
  }

  private boolean wasOpenedHere(String savedWals, ContentOpener contents) throws IOException {
    for (DatabaseFile log : list().members(FileKind.INFO_LOG)) {
      String start;
      try {
        start = new String(contents.readStart(log.path(), LOG_START_BYTES), UTF_8);
      } catch (ShieldException unreadable) {
        continue;
      }
      Matcher tables = Pattern.compile("SST files in (.*) dir, Total Num").matcher(start);
      if ((start.contains("Write Ahead Log file in " + savedWals + ": ")
              || start.contains(
                  "Write Ahead Log directory does not yet exist: " + savedWals + "\n"))
          && tables.find()
          && isFolder(tables.group(1))
          && Files.isSameFile(Path.of(tables.group(1)), root)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isFolder(String path) {
    try {
      return Files.isDirectory(Path.of(path));
    } catch (InvalidPathException e) {
      return false;
    }
  }
}
