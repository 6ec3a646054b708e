package org.shieldkv.rocksdb.internal.maintenance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.maintenance.FileLoop;
import org.shieldkv.internal.maintenance.FileSet;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.keys.Keyring;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.DatabaseLock;
import org.shieldkv.rocksdb.internal.FolderInspection;
import org.shieldkv.rocksdb.internal.LazyStorage;
import org.shieldkv.rocksdb.internal.NativeFolder;
import org.shieldkv.rocksdb.internal.NativeLibrary;
import org.shieldkv.rocksdb.internal.engine.NativeEngine;
import org.shieldkv.rocksdb.internal.folder.DatabaseFile;
import org.shieldkv.rocksdb.internal.folder.FileKind;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.HeaderScan.ScannedFile;
import org.shieldkv.rocksdb.internal.folder.Listing;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.rocksdb.internal.storage.FileErrors;
import org.shieldkv.rocksdb.internal.storage.FileRewriter;
import org.shieldkv.rocksdb.internal.storage.Volumes;

/** The keys and the storage that maintenance works with. Each is opened when it is first needed. */
public final class MaintenanceContext implements AutoCloseable {
  /** What the contexts of several calls share. */
  private static final class Opened {
    @Nullable ConfiguredKeySource keys;
    @Nullable NativeEngine placing;
  }

  private final ShieldSettings settings;
  private final boolean hasKeys;
  private final FileLoop.Observer observer;
  private final LazyStorage storage;
  private final Volumes volumes;
  private final Opened opened;

  /**
   * @param hasKeys false for a user who may have no right to the data keys, such as an auditor or
   *     an administrator of the key service
   */
  public MaintenanceContext(ShieldSettings settings, boolean hasKeys) {
    this(settings, hasKeys, FileLoop.Observer.NONE, LazyStorage.of(settings), new Opened());
  }

  private MaintenanceContext(
      ShieldSettings settings,
      boolean hasKeys,
      FileLoop.Observer observer,
      LazyStorage storage,
      Opened opened) {
    this.opened = opened;
    this.settings = settings;
    this.hasKeys = hasKeys;
    this.observer = observer;
    this.storage = storage;
    this.volumes = new Volumes(storage::get);
  }

  /** It shares what is open with this one, and is closed with it. */
  public MaintenanceContext observedBy(FileLoop.Observer other) {
    return new MaintenanceContext(settings, hasKeys, other, storage, opened);
  }

  /** A database, a backup folder, one file, or any folder that has some of those below it. */
  public FileSet filesAt(Location location) throws IOException {
    Path stored = placesOf(location.path(), false).get(0);
    if (!volumes.of(stored).attributesOf(stored).isFolder()) {
      return LooseFiles.named(this, stored);
    }
    boolean namesMore = location.walFolder().isPresent() || !location.otherFolders().isEmpty();
    return namesMore || location.anchorName().isPresent() || isDatabase(location.path())
        ? new DatabaseFiles(this, location)
        : new FileTree(this, location.path());
  }

  public ConfiguredKeySource keys() {
    synchronized (opened) {
      if (opened.keys == null) {
        opened.keys = ConfiguredKeySource.openWithoutSpares(settings);
      }
      return opened.keys;
    }
  }

  /** {@code command} is the one of {@code shield service} that does the same. */
  public Keyring keyring(String command) {
    Optional<Keyring> keyring = keys().keyring();
    if (keyring.isEmpty()) {
      throw new ShieldException(
          Reason.SETTINGS,
          "No keyring is set; set shield.keyring, or for the key service use 'shield service %s'"
              .formatted(command));
    }
    return keyring.get();
  }

  public ShieldSettings settings() {
    return settings;
  }

  boolean hasKeys() {
    return hasKeys;
  }

  Volumes volumes() {
    return volumes;
  }

  ContentOpener contents(boolean readsPlaintext) {
    return new ContentOpener(settings.store(), keys(), readsPlaintext, volumes, Map.of());
  }

  FileRewriter rewriter(boolean readsPlaintext, boolean keepsTime) {
    return new FileRewriter(contents(readsPlaintext), settings.cipher(), keepsTime);
  }

  FileLoop<DatabaseFile> loopOverFiles(List<DatabaseFile> files) {
    return new FileLoop<>(files, DatabaseFile::path, file -> sizeOf(file.path()), observer);
  }

  FileLoop<ScannedFile> loopOver(List<ScannedFile> entries) {
    return new FileLoop<>(entries, ScannedFile::path, entry -> entry.info().bytes(), observer);
  }

  /** The size is zero for a file that is gone, or whose failure is reported when it is read. */
  private long sizeOf(Path file) {
    try {
      return volumes.of(file).attributesOf(file).bytes();
    } catch (IOException e) {
      return 0;
    }
  }

  /** Only what the location names. This needs no key. */
  Folders foldersOf(Location location) throws IOException {
    return new Folders(location, volumes, folder -> placesOf(folder, true));
  }

  /** Also true of one that has lost some of its files. {@code folder} is spelt as for RocksDB. */
  boolean isDatabase(Path folder) throws IOException {
    List<Path> places = placesOf(folder, false);
    return Listing.of(volumes, places).looksLikeDatabase()
        || Folders.holdsBackups(volumes, places.get(0));
  }

  boolean writesPlainLogs() {
    return AnchorConfig.of(settings).writesPlainLogs();
  }

  /** Whether it is a write-ahead log on a trusted volume, which may be plaintext. */
  boolean isTrustedLog(DatabaseFile member) {
    return (member.kind() == FileKind.WAL || member.kind() == FileKind.ARCHIVED_WAL)
        && AnchorConfig.of(settings)
            .trustedFolder()
            .filter(folder -> member.path().startsWith(folder.normalize()))
            .isPresent();
  }

  /** What an open would find, under the anchor too. It throws if the whole would be refused. */
  FolderInspection inspect(Location location, Folders folders) {
    if (folders.areBackups()) {
      return withoutAnchor(folders, NativeFolder::inspectBackups);
    }
    AnchorConfig anchorConfig = AnchorConfig.of(settings);
    String name = anchorConfig.nameOf(location.anchorName());
    try (Anchor anchor = anchorConfig.openAnchor().orElse(null)) {
      return withNativeFolder(folders, Optional.ofNullable(anchor), name, NativeFolder::inspect);
    }
  }

  <T> T withoutAnchor(Folders folders, Function<NativeFolder, T> use) {
    return withNativeFolder(folders, Optional.empty(), "", use);
  }

  /** Empty if the database is open for writing. */
  Optional<Closeable> tryLock(Folders folders) throws IOException {
    NativeLibrary.loadFor(settings);
    return folders.isPlaced() ? tryLockEachPlace(folders) : tryLockLocally(folders.root());
  }

  @Override
  public void close() {
    synchronized (opened) {
      Optional.ofNullable(opened.placing).ifPresent(engine -> engine.close(() -> {}));
      storage.close();
      Optional.ofNullable(opened.keys).ifPresent(ConfiguredKeySource::close);
    }
  }

  private <T> T withNativeFolder(
      Folders folders, Optional<Anchor> anchor, String name, Function<NativeFolder, T> use) {
    NativeLibrary.loadFor(settings);
    NativeEngine engine = new NativeEngine(settings, keys(), storage, anchor, true);
    try (NativeFolder folder = engine.folderOf(name, bytesOf(folders.rocksDbPaths()))) {
      return use.apply(folder);
    } finally {
      engine.close(() -> {});
    }
  }

  List<Path> placesOf(Path folder, boolean checksMarks) {
    if (!Volumes.isRemote(folder) && !StorageLocations.areSetIn(settings)) {
      return List.of(folder);
    }
    try (NativeFolder placed = placed(folder)) {
      return placed.places(checksMarks);
    }
  }

  private NativeFolder placed(Path folder) {
    synchronized (opened) {
      if (opened.placing == null) {
        NativeLibrary.loadFor(settings);
        opened.placing = new NativeEngine(StorageLocations.requiringLogs(settings), storage);
      }
      return opened.placing.folderOf("", bytesOf(List.of(folder, folder)));
    }
  }

  private Optional<Closeable> tryLockEachPlace(Folders folders) throws IOException {
    for (Path place : folders.places()) {
      // The lock would mark it as a place of the database, which its application may not know.
      if (!volumes.of(place).isFolder(place)) {
        throw FileErrors.conflict(
            place, "is missing; give the settings that the database was last opened with");
      }
    }
    NativeFolder folder = placed(folders.rocksDbPaths().get(0));
    try {
      folder.lock();
      return Optional.of(folder);
    } catch (ShieldException e) {
      folder.close();
      if (e.reason() != Reason.CONFLICT) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static Optional<Closeable> tryLockLocally(Path database) throws IOException {
    Path file = database.resolve("LOCK");
    boolean created = Files.notExists(file, NOFOLLOW_LINKS);
    Optional<DatabaseLock> lock = DatabaseLock.tryAcquire(database);
    if (created && lock.isPresent()) {
      try {
        // A LOCK that root left in a checkpoint would keep its owner out. This opens no file.
        Object owner = Files.getAttribute(database.resolve("CURRENT"), "unix:uid");
        if (Files.getAttribute(file, "unix:uid").equals(0)) {
          Files.setAttribute(file, "unix:uid", owner, NOFOLLOW_LINKS);
        }
      } catch (IOException e) {
        lock.get().close();
        throw e;
      }
    }
    return lock.map(Closeable.class::cast);
  }

  private static List<byte[]> bytesOf(List<Path> paths) {
    return paths.stream().map(path -> path.toString().getBytes(UTF_8)).toList();
  }
}
