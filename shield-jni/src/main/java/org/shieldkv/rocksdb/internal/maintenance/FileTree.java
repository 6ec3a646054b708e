package org.shieldkv.rocksdb.internal.maintenance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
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
import org.shieldkv.rocksdb.internal.storage.Volume;
import org.shieldkv.rocksdb.internal.storage.Volumes;

/**
 * Every database, backup folder and loose SHIELD file below a folder. It follows no link, and a
 * database that fails does not keep the others from their turn.
 */
final class FileTree implements FileSet {
  private static final int MAX_DEPTH = 64;
  private static final Set<FileKind> OF_DATABASE =
      EnumSet.of(FileKind.CURRENT, FileKind.MANIFEST, FileKind.OPTIONS, FileKind.IDENTITY);

  private final MaintenanceContext context;
  private final Path top;
  private final Path stored;
  private final Volume volume;
  private final List<DatabaseFiles> databases = new ArrayList<>();
  private final Set<Path> others = new TreeSet<>();
  private final List<String> foreign = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final List<FileInfo> listed = new ArrayList<>();
  private final LooseFiles loose;

  /** It reads every header, since a database's logs may lie in any of these folders. */
  FileTree(MaintenanceContext context, Path top) throws IOException {
    this.context = context;
    this.top = top;
    this.stored = context.mainPlaceOf(top);
    this.volume = context.volumes().of(stored);
    walk(stored, 0);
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
      if (file.kind() != FileKind.OTHER || file.name().endsWith(".sst") || hasHeader(file)) {
        ours.add(file);
      } else {
        foreign.add(file.path().toString());
      }
    }
    loose = new LooseFiles(context, stored, ours);
    if (databases.isEmpty()
        && loose.list().files().stream().allMatch(file -> file.is(FileInfo.State.PLAINTEXT))) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          name() + " has no CURRENT file, and no database or SHIELD file below it; check the path");
    }
  }

  /** Also true of one that has lost some of its files. */
  static boolean isDatabase(Volumes volumes, Path folder) throws IOException {
    return Listing.of(volumes, List.of(folder)).members().stream()
            .anyMatch(member -> OF_DATABASE.contains(member.kind()))
        || Folders.holdsBackups(volumes, folder);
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
    List<FileInfo> files = new ArrayList<>(loose.listOrFail());
    for (DatabaseFiles database : databases) {
      files.addAll(database.listOrFail());
    }
    return files;
  }

  @Override
  public Findings verify() throws IOException {
    Findings findings = onEach(FileSet::verify);
    // RocksDB would refuse to open such a folder.
    for (DatabaseFile file : loose.files()) {
      Path folder = file.path().resolveSibling("");
      if (file.kind().holdsRecords() && !findings.hasProblemWith(folder)) {
        findings.addProblem(
            folder,
            new ShieldException(
                Reason.DAMAGED,
                Printable.of(folder)
                    + " has tables or logs, and no CURRENT file. Restore it from a backup; or name the database that they belong to, and this with --folder; or name the files themselves"));
      }
    }
    return findings;
  }

  @Override
  public Findings encrypt() throws IOException {
    return onEach(FileSet::encrypt);
  }

  @Override
  public Findings rekey(KeyChoice choice) throws IOException {
    return onEach(files -> files.rekey(choice));
  }

  @Override
  public Findings decrypt(String target) {
    throw new ShieldException(
        Reason.UNSUPPORTED, name() + " has no CURRENT file; decrypt one database at a time");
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
    findings.note(
        "%s holds %s databases or backup folders. %s other files are not RocksDB's or SHIELD's, and were skipped; 'shield status' lists them"
            .formatted(name(), databases.size(), foreign.size()));
    return findings;
  }

  private void walk(Path folder, int depth) throws IOException {
    if (depth > MAX_DEPTH) {
      throw new ShieldException(
          Reason.UNSUPPORTED, name() + " is nested more than " + MAX_DEPTH + " folders deep");
    }
    List<Path> children = volume.children(folder).stream().sorted().toList();
    if (children.contains(folder.resolve("hbase.version"))) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          Printable.of(folder) + " is a root of HBase; name it as a shield:// URI");
    }
    // A backup's private folder looks like a database without tables.
    if (isDatabase(context.volumes(), folder)
        && !(depth > 1
            && Folders.holdsBackups(context.volumes(), folder.resolve("../..").normalize()))) {
      databases.add(
          new DatabaseFiles(context, Location.of(top.resolve(stored.relativize(folder)))));
    }
    for (Path child : children) {
      Volume.Attributes found =
          Files.isSymbolicLink(child) ? null : volume.find(child).orElse(null);
      if (found == null || !(found.isFolder() || found.isRegular())) {
        foreign.add(child.toString());
      } else if (found.isFolder()) {
        walk(child, depth + 1);
      } else if (found.bytes() > 0) {
        // Lock files are empty. Closing one would release the lock if this process holds it.
        others.add(child);
      }
    }
  }

  private boolean hasHeader(DatabaseFile file) throws IOException {
    try (Volume.Input input = volume.open(file.path())) {
      return Classification.startsLikeHeader(input);
    } catch (NoSuchFileException deletedMeanwhile) {
      return false;
    }
  }
}
