package org.shieldkv.rocksdb.internal.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.rocksdb.internal.storage.FileErrors;
import org.shieldkv.rocksdb.internal.storage.Volume;
import org.shieldkv.rocksdb.internal.storage.Volumes;

/** The folders of one database or backup engine, each under one spelling. */
public final class Folders {
  /** RocksDB names its folders in the first lines of an info log. */
  private static final int LOG_START_BYTES = 1 << 20;

  private final Location location;
  private final Volumes volumes;

  /** Gives the places where the settings put a folder's files. The first is the main one. */
  private final Function<Path, List<Path>> placer;

  private final List<Path> places;
  private final Path root;
  private final boolean backups;
  private final Set<Path> data = new LinkedHashSet<>();
  private final Set<Path> infoLogs = new LinkedHashSet<>();
  private Path wals;

  /** Only what the location names. This reads no file, and so needs no key. */
  public Folders(Location location, Volumes volumes, Function<Path, List<Path>> placer)
      throws IOException {
    this.location = location;
    this.volumes = volumes;
    this.placer = placer;
    places = placer.apply(location.path());
    root = requireFolder(places.get(0));
    wals = root;
    Listing listing = Listing.of(volumes, places);
    if (listing.hasPlacementMarks() && places.size() == 1) {
      throw FileErrors.conflict(
          location.path(),
          "keeps some kinds of file in other locations; give the shield.storage settings that its application has");
    }
    boolean hasCurrent = !listing.members(FileKind.CURRENT).isEmpty();
    backups = !hasCurrent && holdsBackups(volumes, root);
    if (!backups && !hasCurrent) {
      throw new ShieldException(
          listing.members(FileKind.MANIFEST).isEmpty() ? Reason.UNSUPPORTED : Reason.DAMAGED,
          location
              + " has no CURRENT file, so it is not a whole RocksDB database; check the path, or see docs/guides/repair.md");
    }
    if (location.walFolder().isPresent()) {
      wals = named(location.walFolder().get());
    }
    for (Path folder : location.otherFolders()) {
      data.add(named(folder));
    }
  }

  /** Of a database that is wholly on the local disk, where its path says. */
  public static Folders local(Location location) throws IOException {
    return new Folders(location, Volumes.LOCAL, List::of);
  }

  /**
   * With the folders in the saved options too. Fails with {@link Reason#CONFLICT} if the saved
   * folder for write-ahead logs may be another database's.
   */
  public Folders withSaved(ContentOpener contents) throws IOException {
    Folders folders = new Folders(location, volumes, placer);
    Optional<SavedOptions> saved = SavedOptions.of(root, contents);
    Optional<Path> logs = saved.flatMap(options -> options.get("db_log_dir")).flatMap(this::place);
    if (logs.isPresent() && volumes.of(logs.get()).isFolder(logs.get())) {
      folders.infoLogs.add(respell(logs.get()));
    }
    Optional<String> savedWals = saved.flatMap(options -> options.get("wal_dir"));
    if (savedWals.isPresent() && location.walFolder().isEmpty()) {
      folders.wals = folders.confirmWalFolder(savedWals.get(), contents);
    }
    return folders;
  }

  public static boolean holdsBackups(Path localFolder) throws IOException {
    return holdsBackups(Volumes.LOCAL, localFolder);
  }

  public static boolean holdsBackups(Volumes volumes, Path folder) throws IOException {
    Volume volume = volumes.of(folder);
    return volume.isFolder(folder.resolve("meta")) && volume.isFolder(folder.resolve("private"));
  }

  public static boolean isDatabase(Path folder) {
    // Not "exists": a folder that cannot be searched must not pass for an empty one.
    return Files.isDirectory(folder) && !Files.notExists(folder.resolve("CURRENT"));
  }

  public Path root() {
    return root;
  }

  public Volumes volumes() {
    return volumes;
  }

  /** Where the settings put the files of the database's own folder, with {@link #root} first. */
  public List<Path> places() {
    return places;
  }

  /** Whether the files are anywhere but where RocksDB's path says on the local disk. */
  public boolean isPlaced() {
    return Volumes.isRemote(root) || !places.equals(List.of(location.path()));
  }

  /** As RocksDB spells them: its own folder, that of its logs, and any more for its tables. */
  public List<Path> rocksDbPaths() {
    Stream<Path> own =
        Stream.of(
            location.path(), isPlaced() ? location.walFolder().orElse(location.path()) : wals);
    return Stream.concat(own, (isPlaced() ? location.otherFolders() : data).stream()).toList();
  }

  /** The file with this name in whichever place has it, or else in the main one. */
  Path locate(String name) throws IOException {
    for (Path place : places.subList(1, places.size())) {
      if (volumes.of(place).find(place.resolve(name)).isPresent()) {
        return place.resolve(name);
      }
    }
    return root.resolve(name);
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
    if (backups) {
      return Listing.ofBackups(volumes, root);
    }
    List<Path> spellings =
        isPlaced()
            ? List.of(Path.of("/").resolve(location.path()))
            : List.of(root.toAbsolutePath(), root.toRealPath());
    return Listing.ofDatabase(this, spellings, infoLogs);
  }

  private Path requireFolder(Path folder) throws IOException {
    if (!volumes.of(folder).attributesOf(folder).isFolder()) {
      throw new NotDirectoryException(folder.toString());
    }
    return folder;
  }

  private Path named(Path spelt) throws IOException {
    Path folder = requireFolder(placer.apply(spelt).get(0));
    if (isDatabase(folder) && !Files.isSameFile(folder, root)) {
      throw FileErrors.conflict(folder, "is another database; work on it separately");
    }
    return respell(folder);
  }

  private Path respell(Path folder) throws IOException {
    if (isPlaced()) {
      return folder;
    }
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
  private Path confirmWalFolder(String saved, ContentOpener contents) throws IOException {
    if (!isPlaced() && isFolder(saved)) {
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

  private boolean isFolder(String path) {
    return place(path).filter(Files::isDirectory).isPresent();
  }

  private Optional<Path> place(String saved) {
    try {
      return Optional.of(placer.apply(Path.of(saved)).get(0));
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }
}
