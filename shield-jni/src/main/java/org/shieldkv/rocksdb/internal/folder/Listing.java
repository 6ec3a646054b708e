package org.shieldkv.rocksdb.internal.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.shieldkv.internal.files.StorageFolder;
import org.shieldkv.rocksdb.internal.storage.TemporaryNames;

/** The names in some folders, sorted into RocksDB's, SHIELD's leftovers, and foreign ones. */
public final class Listing {
  private static final Set<FileKind> IN_DATABASE =
      EnumSet.complementOf(EnumSet.of(FileKind.ARCHIVED_WAL, FileKind.BACKUP_META));
  private static final Set<FileKind> IN_DATA_FOLDER =
      EnumSet.of(FileKind.TABLE, FileKind.BLOB, FileKind.SCRAP);

  private final Map<Path, DatabaseFile> members = new HashMap<>();
  private final Set<Path> leftovers = new TreeSet<>();
  private final Set<Path> others = new TreeSet<>();
  private final Set<Path> folders = new HashSet<>();

  /** For each folder that RocksDB made by itself, the one above it that the user named. */
  private final Map<Path, Path> givenAbove = new HashMap<>();

  private final List<String> logPrefixes;

  private Listing(List<String> logPrefixes) {
    this.logPrefixes = logPrefixes;
  }

  /** Of one folder, as if it were a database. */
  public static Listing of(Path folder) throws IOException {
    return new Listing(List.of()).add(folder, IN_DATABASE);
  }

  static Listing ofDatabase(Path root, Path wals, Collection<Path> data, Collection<Path> infoLogs)
      throws IOException {
    Listing listing =
        new Listing(List.of(logPrefix(root.toAbsolutePath()), logPrefix(root.toRealPath())));
    listing.add(root, IN_DATABASE).add(wals, EnumSet.of(FileKind.WAL, FileKind.SCRAP));
    // After the folders that logs are moved from, so that none slips through.
    for (Path parent : List.of(root, wals)) {
      listing.addInner(
          parent, parent.resolve("archive"), EnumSet.of(FileKind.ARCHIVED_WAL, FileKind.SCRAP));
    }
    for (Path folder : data) {
      listing.add(folder, IN_DATA_FOLDER);
    }
    for (Path folder : infoLogs) {
      listing.add(folder, Set.of());
    }
    return listing;
  }

  static Listing ofBackups(Path root) throws IOException {
    Listing listing = new Listing(List.of()).add(root, Set.of());
    listing.addInner(root, root.resolve("meta"), EnumSet.of(FileKind.BACKUP_META, FileKind.SCRAP));
    listing.addInner(root, root.resolve("shared"), IN_DATA_FOLDER);
    listing.addInner(root, root.resolve("shared_checksum"), IN_DATA_FOLDER);
    listing.addInner(root, root.resolve("private"), Set.of());
    for (Path backup : children(root.resolve("private"))) {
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

  /** What an interrupted rewrite left. */
  public List<Path> leftovers() {
    return List.copyOf(leftovers);
  }

  public List<Path> foreign() {
    return others.stream()
        .filter(path -> !members.containsKey(path) && !folders.contains(path))
        .toList();
  }

  /** Opens the folder of a member or a leftover, through no link but those that the user named. */
  public StorageFolder openFolderOf(Path file) throws IOException {
    Path folder = Objects.requireNonNullElse(file.getParent(), Path.of(""));
    return StorageFolder.open(givenAbove.getOrDefault(folder, folder), folder);
  }

  /** Through a link here, files elsewhere would be taken for the database's, and be rewritten. */
  private void addInner(Path given, Path folder, Set<FileKind> kinds) throws IOException {
    StorageFolder.requireNoLink(folder);
    givenAbove.put(folder, given);
    add(folder, kinds);
  }

  private Listing add(Path folder, Set<FileKind> kinds) throws IOException {
    if (!Files.isRegularFile(folder)) {
      folders.add(folder);
    }
    for (Path path : children(folder)) {
      String name = String.valueOf(path.getFileName());
      Optional<DatabaseFile> member = match(path, name, kinds).or(() -> matchInfoLog(path, name));
      if (member.isPresent()) {
        members.put(path, member.get());
      } else if (TemporaryNames.isOne(name) && !Files.isDirectory(path)) {
        leftovers.add(path);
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

  private static List<Path> children(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.toList();
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
