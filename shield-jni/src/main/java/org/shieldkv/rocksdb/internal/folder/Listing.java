package org.shieldkv.rocksdb.internal.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.shieldkv.internal.files.StorageFolder;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.storage.TemporaryNames;
import org.shieldkv.rocksdb.internal.storage.Volumes;

/** The names in some folders, sorted into RocksDB's, SHIELD's leftovers, and foreign ones. */
public final class Listing {
  private static final Set<FileKind> IN_DATABASE =
      EnumSet.complementOf(EnumSet.of(FileKind.ARCHIVED_WAL, FileKind.BACKUP_META, FileKind.OTHER));
  private static final Set<FileKind> IN_DATA_FOLDER =
      EnumSet.of(FileKind.TABLE, FileKind.BLOB, FileKind.SCRAP);

  private final Map<Path, DatabaseFile> members = new HashMap<>();
  private final Set<Path> leftovers = new TreeSet<>();
  private final Set<Path> others = new TreeSet<>();
  private final Set<Path> folders = new HashSet<>();

  /** For each folder that RocksDB made by itself, the one above it that the user named. */
  private final Map<Path, Path> givenAbove = new HashMap<>();

  private boolean hasPlacementMarks;

  private final Volumes volumes;
  private final List<String> logPrefixes;

  private Listing(Volumes volumes, List<String> logPrefixes) {
    this.volumes = volumes;
    this.logPrefixes = logPrefixes;
  }

  /** Of one local folder, as if it were a database. */
  public static Listing of(Path folder) throws IOException {
    return of(Volumes.LOCAL, List.of(folder));
  }

  /** The same for all the places that one folder is spread over. */
  public static Listing of(Volumes volumes, Collection<Path> places) throws IOException {
    return new Listing(volumes, List.of()).addAll(places);
  }

  /** Of files that belong to no database. */
  public static Listing ofLoose(Volumes volumes, Collection<Path> files) {
    Listing listing = new Listing(volumes, List.of());
    for (Path file : files) {
      String name = String.valueOf(file.getFileName());
      listing.members.put(
          file, match(file, name, IN_DATABASE).orElse(new DatabaseFile(file, FileKind.OTHER, 0)));
    }
    return listing;
  }

  /** {@code spellings} are the absolute paths by which RocksDB may know the database. */
  static Listing ofDatabase(Folders database, List<Path> spellings, Collection<Path> infoLogs)
      throws IOException {
    Listing listing =
        new Listing(database.volumes(), spellings.stream().map(Listing::logPrefix).toList());
    listing
        .addAll(database.places())
        .add(database.wals(), EnumSet.of(FileKind.WAL, FileKind.SCRAP));
    // After the folders that logs are moved from, so that none slips through.
    for (Path parent :
        Stream.concat(database.places().stream(), Stream.of(database.wals())).toList()) {
      listing.addInner(
          parent, parent.resolve("archive"), EnumSet.of(FileKind.ARCHIVED_WAL, FileKind.SCRAP));
    }
    for (Path folder : database.data()) {
      listing.add(folder, IN_DATA_FOLDER);
    }
    for (Path folder : infoLogs) {
      listing.add(folder, Set.of());
    }
    return listing;
  }

  static Listing ofBackups(Volumes volumes, Path root) throws IOException {
    Listing listing = new Listing(volumes, List.of()).add(root, Set.of());
    listing.addInner(root, root.resolve("meta"), EnumSet.of(FileKind.BACKUP_META, FileKind.SCRAP));
    listing.addInner(root, root.resolve("shared"), IN_DATA_FOLDER);
    listing.addInner(root, root.resolve("shared_checksum"), IN_DATA_FOLDER);
    listing.addInner(root, root.resolve("private"), Set.of());
    for (Path backup : volumes.of(root).children(root.resolve("private"))) {
      listing.addInner(root, backup, IN_DATABASE);
    }
    return listing;
  }

  /** In the order of {@link FileKind}. {@code LOCK} is not among them: it must never be opened. */
  public List<DatabaseFile> members() {
    return members.values().stream().sorted(DatabaseFile.ORDER).toList();
  }

  public List<DatabaseFile> members(FileKind kind) {
    return members().stream().filter(member -> member.kind() == kind).toList();
  }

  boolean has(Path file, FileKind kind) {
    DatabaseFile member = members.get(file);
    return member != null && member.kind() == kind;
  }

  /** Whether the database keeps some kinds of file in other places. */
  boolean hasPlacementMarks() {
    return hasPlacementMarks;
  }

  /** Whether it has a file that only a database's own folder has. */
  public boolean looksLikeDatabase() {
    Set<FileKind> own =
        EnumSet.of(FileKind.CURRENT, FileKind.MANIFEST, FileKind.OPTIONS, FileKind.IDENTITY);
    return members.values().stream().anyMatch(member -> own.contains(member.kind()));
  }

  /** What an interrupted rewrite left. */
  public List<Path> leftovers() {
    return List.copyOf(leftovers);
  }

  public List<Path> foreign() {
    return others.stream()
        .filter(path -> !members.containsKey(path) && !folders.contains(path))
        .toList();
  }

  public void noteForeign(Findings findings) {
    for (Path path : foreign()) {
      findings.note(Printable.of(path) + " is not this database's; it was skipped");
    }
  }

  /** The folder that the user named, in or below which a member or a leftover lies. */
  public Path givenFolderOf(Path file) {
    Path folder = file.resolveSibling("");
    return givenAbove.getOrDefault(folder, folder);
  }

  /** Through a link here, files elsewhere would be taken for the database's, and be rewritten. */
  private void addInner(Path given, Path folder, Set<FileKind> kinds) throws IOException {
    if (!Volumes.isRemote(folder)) {
      StorageFolder.requireNoLink(folder);
    }
    givenAbove.put(folder, given);
    add(folder, kinds);
  }

  private Listing addAll(Collection<Path> places) throws IOException {
    for (Path place : places) {
      add(place, IN_DATABASE);
    }
    return this;
  }

  private Listing add(Path folder, Set<FileKind> kinds) throws IOException {
    if (!Files.isRegularFile(folder)) {
      folders.add(folder);
    }
    for (Path path : volumes.of(folder).children(folder)) {
      String name = String.valueOf(path.getFileName());
      Optional<DatabaseFile> member = match(path, name, kinds).or(() -> matchInfoLog(path, name));
      if (member.isPresent()) {
        members.put(path, member.get());
      } else if (TemporaryNames.isTemporary(name) && !Files.isDirectory(path)) {
        leftovers.add(path);
      } else if (name.startsWith("PLACED-")) {
        hasPlacementMarks = true;
      } else if (!name.equals("LOCK")) {
        others.add(path);
      }
    }
    return this;
  }

  /** A {@code db_log_dir} can serve many databases, and names each log after its own. */
  private Optional<DatabaseFile> matchInfoLog(Path path, String name) {
    Set<FileKind> kinds = EnumSet.of(FileKind.INFO_LOG, FileKind.OLD_INFO_LOG);
    return logPrefixes.stream()
        .filter(name::startsWith)
        .flatMap(prefix -> match(path, name.substring(prefix.length()), kinds).stream())
        .findFirst();
  }

  private static Optional<DatabaseFile> match(Path path, String name, Set<FileKind> kinds) {
    return kinds.stream().flatMap(kind -> kind.match(path, name).stream()).findFirst();
  }

  private static String logPrefix(Path absoluteDatabase) {
    String bytes = new String(absoluteDatabase.toString().getBytes(UTF_8), ISO_8859_1);
    return bytes.substring(1).replaceAll("[^\\w.-]", "_") + "_";
  }
}
