package org.shieldkv.rocksdb.internal.maintenance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.maintenance.FileInfo;
import org.shieldkv.internal.maintenance.FileSet;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.maintenance.KeyChoice;
import org.shieldkv.internal.maintenance.MaintenanceDriver;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.folder.DatabaseFile;
import org.shieldkv.rocksdb.internal.folder.FileKind;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.Listing;
import org.shieldkv.rocksdb.internal.storage.FileErrors;
import org.shieldkv.rocksdb.internal.storage.Volume;

/**
 * Every database, backup folder and loose SHIELD file below a folder. It follows no link, and a
 * database that fails does not keep the others from their turn.
 */
final class FileTree implements FileSet {
  private static final int MAX_DEPTH = 64;
  static final String HBASE_ROOT_MARKER = "hbase.version";

  private final MaintenanceContext context;
  private final Path top;
  private final List<DatabaseFiles> databases = new ArrayList<>();
  private final Set<Path> others = new TreeSet<>();
  private final List<String> foreign = new ArrayList<>();
  private final List<Path> links = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final List<FileInfo> listed = new ArrayList<>();
  private final LooseFiles loose;

  /** It reads every header, since a database's logs may lie in any of these folders. */
  FileTree(MaintenanceContext context, Path top) throws IOException {
    this.context = context;
    this.top = top;
    walk(top, 0, false);
    for (DatabaseFiles database : databases) {
      try {
        Inventory inventory = database.list();
        listed.addAll(inventory.files());
        inventory.warnings().forEach(warning -> warnings.add(database.name() + ": " + warning));
      } catch (ShieldException e) {
        warnings.add(String.valueOf(e.getMessage()));
      }
    }
    listed.forEach(file -> others.remove(Path.of(file.path())));
    List<DatabaseFile> ours = new ArrayList<>();
    for (DatabaseFile file : Listing.ofLoose(context.volumes(), others).members()) {
      if (file.kind() != FileKind.OTHER
          || LooseFiles.isExternalTable(file)
          || isShieldFile(file.path())) {
        ours.add(file);
      } else if (!file.name().equals("LOCK") && !file.name().startsWith("PLACED-")) {
        foreign.add(file.path().toString());
      }
    }
    loose = new LooseFiles(context, top, ours);
    if (databases.isEmpty()
        && loose.list().files().stream().allMatch(file -> file.is(FileInfo.State.PLAINTEXT))) {
      throw FileErrors.unsupported(
          top, "has no CURRENT file, and no database or SHIELD file below it; check the path");
    }
  }

  @Override
  public String name() {
    return Printable.of(top);
  }

  @Override
  public ConfiguredKeySource keys() {
    return context.keys();
  }

  @Override
  public Inventory list() throws IOException {
    return new Inventory(
        Stream.concat(listed.stream(), loose.list().files().stream()).toList(), foreign, warnings);
  }

  @Override
  public List<FileInfo> listOrFail() throws IOException {
    for (Path link : links) {
      if (!Files.exists(link) || !link.toRealPath().startsWith(top.toRealPath())) {
        throw FileErrors.conflict(
            link, "is a link, which may lead to more files; name the folders one by one");
      }
    }
    Optional<Path> orphaned = orphanedFolders().stream().findFirst();
    if (orphaned.isPresent()) {
      throw withoutCurrent(orphaned.get());
    }
    List<FileInfo> files = new ArrayList<>(loose.listOrFail());
    for (DatabaseFiles database : databases) {
      files.addAll(database.listOrFail());
    }
    return files;
  }

  @Override
  public Findings verify() throws IOException {
    Findings findings = onEach(FileSet::verify);
    orphanedFolders().forEach(folder -> findings.addProblem(folder, withoutCurrent(folder)));
    return findings;
  }

  @Override
  public Findings encrypt() throws IOException {
    return onEach(
        files -> {
          if (files.name().endsWith("db/index")) {
            throw new ShieldException(
                Reason.CONFLICT,
                files.name()
                    + " may be the index of a guarded store, which holds sealed pages and must stay as it is; if it is not, name it");
          }
          return files.encrypt();
        });
  }

  @Override
  public Findings rekey(KeyChoice choice) throws IOException {
    return onEach(files -> files.rekey(choice));
  }

  @Override
  public Findings decrypt(String target) {
    throw FileErrors.unsupported(top, "has no CURRENT file; decrypt one database at a time");
  }

  private Findings onEach(MaintenanceDriver.Operation operation) throws IOException {
    keys();
    Findings findings = new Findings();
    for (DatabaseFiles database : databases) {
      try {
        findings.addAll(operation.runOn(database));
      } catch (ShieldException e) {
        findings.addProblem(database.location().path(), e);
      }
    }
    findings.addAll(operation.runOn(loose));
    findings.note("%s holds %s databases or backup folders".formatted(name(), databases.size()));
    if (!foreign.isEmpty()) {
      findings.note(
          "%s other files are not RocksDB's or SHIELD's, and were skipped; 'shield status' lists them"
              .formatted(foreign.size()));
    }
    return findings;
  }

  /** Those with tables or logs that no database has claimed. RocksDB would refuse to open them. */
  private Set<Path> orphanedFolders() throws IOException {
    Set<Path> folders = new TreeSet<>();
    for (DatabaseFile file : loose.files()) {
      if (file.kind().holdsRecords()
          && context.volumes().of(file.path()).find(file.path()).isPresent()) {
        folders.add(file.path().resolveSibling(""));
      }
    }
    for (DatabaseFiles database : databases) {
      for (Path place : context.placesOf(database.location().path(), false)) {
        folders.removeIf(
            folder -> folder.equals(place) || folder.startsWith(place.resolve("OFFLOAD")));
      }
    }
    return folders;
  }

  private static ShieldException withoutCurrent(Path folder) {
    return FileErrors.damaged(
        folder,
        "has tables or logs, and no CURRENT file. Restore it from a backup; or name the database that they belong to, and this with --folder; or name the files themselves");
  }

  /** {@code folder} is spelt as for RocksDB, and its files may lie in several places. */
  private void walk(Path folder, int depth, boolean inBackups) throws IOException {
    if (depth > MAX_DEPTH) {
      throw FileErrors.unsupported(top, "is nested more than " + MAX_DEPTH + " folders deep");
    }
    List<Path> places = context.placesOf(folder, false);
    // A backup's private folder looks like a database without tables.
    if (!inBackups && context.isDatabase(folder)) {
      databases.add(new DatabaseFiles(context, Location.of(folder)));
    }
    Set<Path> below = new TreeSet<>();
    for (Path place : places) {
      Volume volume = context.volumes().of(place);
      for (Path child : volume.children(place)) {
        if (child.endsWith(HBASE_ROOT_MARKER)) {
          throw FileErrors.unsupported(place, "is a root of HBase; name it as a shield:// URI");
        }
        if (Files.isSymbolicLink(child)) {
          links.add(child);
          foreign.add(child.toString());
        } else if (volume.isFolder(child)) {
          below.add(child.getFileName());
        } else {
          others.add(child);
        }
      }
    }
    boolean holdsBackups = Folders.holdsBackups(context.volumes(), places.get(0));
    for (Path name : below) {
      walk(
          folder.resolve(name), depth + 1, inBackups || (holdsBackups && name.endsWith("private")));
    }
  }

  private boolean isShieldFile(Path file) throws IOException {
    Volume volume = context.volumes().of(file);
    // Lock files are empty. Closing one would release the lock if this process holds it.
    if (volume.find(file).filter(found -> found.isRegular() && found.bytes() > 0).isEmpty()) {
      return false;
    }
    try (Volume.Input input = volume.open(file)) {
      return Classification.isShieldFile(input);
    } catch (NoSuchFileException deletedMeanwhile) {
      return false;
    }
  }
}
