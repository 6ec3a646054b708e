package org.shieldkv.cli.internal.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.BackupInfo;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.OptionsUtil;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteOptions;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.keysource.KeySourcesConfig;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.DatabaseAnchor;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.Listing;
import org.shieldkv.rocksdb.internal.folder.Manifest;
import org.shieldkv.rocksdb.internal.folder.SavedOptions;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;

/** One column family of a database that is open with the options that its application saved. */
final class Database implements AutoCloseable {
  private static final int TTL_TIMESTAMP_BYTES = 4;

  /** A running application can delete a file between our reading its name and opening it. */
  private static final int READ_ATTEMPTS = 5;

  private final List<AbstractNativeReference> resources = new ArrayList<>();
  private final ShieldEnv shield;
  private final KeySource keys;
  private final ContentOpener contents;
  private final Location location;
  private final Path path;
  private final String family;
  private final boolean anchored;
  private boolean bytewise = true;
  private boolean timestamps;
  private boolean created;

  @SuppressWarnings("NullAway.Init") // Both are set before a factory returns.
  private RocksDB db;

  @SuppressWarnings("NullAway.Init")
  private ColumnFamilyHandle handle;

  private interface Opening {
    void open(Database database) throws IOException, RocksDBException;
  }

  private Database(
      ShieldSettings settings, Location location, String family, @Nullable String anchorName) {
    StorageLocations.requireUnset(settings, "This command");
    this.location = location;

    path = location.path().toAbsolutePath();
    this.family = family;
    anchored = AnchorConfig.locationIn(settings).isPresent();
    FolderChecks.requireSpellable(path);
    keys = settings.openKeySource();
    contents = new ContentOpener(settings.store(), keys, settings.readsPlaintext());
    try {
      // Opening the source again would cost a second Argon2, and a pipe gives its secret once.
      shield =
          ShieldEnv.open(
              KeySourcesConfig.withOnly(keys, FolderOptions.withAnchorName(settings, anchorName)));
    } catch (RuntimeException e) {
      keys.close();
      throw e;
    }
  }

  /** Writes nothing, and sees the database as it was at this moment. */
  static Database forReading(ShieldSettings settings, RecordOptions target)
      throws IOException, RocksDBException {
    return open(settings, target, Database::openForReading);
  }

  /** Adds a backup of a closed database to {@code folder}, and returns all that are there. */
  static List<BackupInfo> backUp(
      ShieldSettings settings, Location location, @Nullable String anchorName, Path folder)
      throws IOException, RocksDBException {
    // RocksDB leaves the logs out of a backup that is made from a read-only instance.
    try (Database database = new Database(settings, location, "default", anchorName)) {
      database.requireFresh();
      // The backup copies the options that this open saves, so they must stay until it is made.
      SavedOptions saved = database.openWithOwnOptions();
      try {
        Files.createDirectories(folder);
        BackupEngineOptions options = database.own(new BackupEngineOptions(folder.toString()));
        BackupEngine backups = database.own(database.shield.openBackupEngine(options));
        backups.createNewBackup(database.db, false);
        return backups.getBackupInfo();
      } finally {
        database.keepOptionsOf(saved);
      }
    }
  }

  static Database forWriting(ShieldSettings settings, RecordOptions target, boolean mayCreate)
      throws IOException, RocksDBException {
    return open(settings, target, database -> database.openForWriting(mayCreate));
  }

  private static Database open(ShieldSettings settings, RecordOptions target, Opening opening)
      throws IOException, RocksDBException {
    Database database = new Database(settings, target.location(), target.family, target.anchorName);
    try {
      database.requireFresh();
      opening.open(database);
      return database;
    } catch (IOException | RocksDBException | RuntimeException e) {
      database.close();
      throw e;
    }
  }

  byte @Nullable [] get(byte[] key) throws RocksDBException {
    byte[] value = db.get(handle, key);
    return value == null ? null : withoutTimestamp(value);
  }

  void put(byte[] key, byte[] value) throws RocksDBException {
    db.put(handle, own(new WriteOptions()).setSync(true), key, value);
    if (created) {
      // The first table shows later writers that tables belong in this folder.
      db.flush(own(new FlushOptions()).setWaitForFlush(true));
    }
  }

  void delete(byte[] key) throws RocksDBException {
    db.delete(handle, own(new WriteOptions()).setSync(true), key);
  }

  /** An iterator that stops before {@code end}. This database closes it. */
  RocksIterator iterator(byte @Nullable [] end) {
    ReadOptions options = own(new ReadOptions()).setTotalOrderSeek(true).setFillCache(false);
    if (end != null) {
      options.setIterateUpperBound(own(new Slice(end)));
    }
    return own(db.newIterator(handle, options));
  }

  boolean isBytewise() {
    return bytewise;
  }

  /** A stored value as the application sees it. */
  byte[] withoutTimestamp(byte[] value) {
    return timestamps
        ? Arrays.copyOf(value, Math.max(0, value.length - TTL_TIMESTAMP_BYTES))
        : value;
  }

  @Override
  public void close() {
    for (int i = resources.size() - 1; i >= 0; i--) {
      resources.get(i).close();
    }
    shield.close();
    keys.close();
  }

  private void openForReading() throws IOException, RocksDBException {
    requireDatabase();
    for (int attempt = 1; ; attempt++) {
      try {
        usableManifest();
        SavedOptions saved = savedOptions();
        List<String> families = Stream.of("default", family).distinct().toList();
        Compatibility compatibility = new Compatibility(saved);
        families.forEach(compatibility::requireReadable);
        bytewise = compatibility.isBytewise(family);
        timestamps = compatibility.hasTimestamps(family);
        DBOptions options = own(new DBOptions());
        List<ColumnFamilyDescriptor> descriptors = load(saved, families, options);
        List<ColumnFamilyHandle> handles = new ArrayList<>();
        shield.applyTo(options);
        db = own(RocksDB.openReadOnly(options, path.toString(), descriptors, handles));
        adopt(handles, families);
        return;
      } catch (RocksDBException e) {
        if (!String.valueOf(e.getMessage()).contains("No such file")) {
          throw e;
        }
        if (attempt == READ_ATTEMPTS) {
          requireAllFiles(Manifest.of(Folders.local(location), contents));
          throw e;
        }
      }
    }
  }

  private void openForWriting(boolean mayCreate) throws IOException, RocksDBException {
    if (mayCreate && !Folders.isDatabase(path)) {
      create();
    } else {
      keepOptionsOf(openWithOwnOptions());
    }
  }

  /** Returns the options that the application had saved. */
  private SavedOptions openWithOwnOptions() throws IOException, RocksDBException {
    requireDatabase();
    Manifest manifest = usableManifest();
    SavedOptions saved = savedOptions();
    manifest.families().forEach(new Compatibility(saved)::requireWritable);
    DBOptions options = own(new DBOptions());
    List<ColumnFamilyDescriptor> descriptors = load(saved, manifest.families(), options);
    FolderChecks.requireWritable(path);
    requireAllFiles(manifest);
    if (manifest.hasFamilyWithoutTables()) {
      // RocksDB does not save cf_paths, so a first table could land where nobody will look for it.
      options.setAvoidFlushDuringRecovery(true);
    }
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    db = own(RocksDB.open(shield.applyTo(options), path.toString(), descriptors, handles));
    adopt(handles, manifest.families());
    return saved;
  }

  /** Each open saves its options, and ours lack whatever RocksDB could not build from text. */
  private void keepOptionsOf(SavedOptions saved) throws IOException {
    Path ours = savedOptions().file();
    if (!ours.equals(saved.file()) && Files.exists(saved.file())) {
      Files.delete(ours);
    }
  }

  private void create() throws IOException, RocksDBException {
    requireFamily(List.of("default"));
    FolderChecks.requireEmpty(path);
    if (location.walFolder().isPresent()) {
      throw Failure.usage("--wal-dir is for an existing database; leave it out");
    }
    Files.createDirectories(path);
    Options options = own(new Options()).setCreateIfMissing(true);
    db = own(RocksDB.open(shield.applyTo(options), path.toString()));
    handle = db.getDefaultColumnFamily();
    created = true;
  }

  private List<ColumnFamilyDescriptor> load(
      SavedOptions saved, List<String> families, DBOptions options)
      throws IOException, RocksDBException {
    Path wals = Folders.local(location).withSaved(contents).wals().toAbsolutePath();
    FolderChecks.requireSpellable(wals);
    List<ColumnFamilyDescriptor> all = new ArrayList<>();
    ConfigOptions config = own(new ConfigOptions()).setEnv(shield.env());
    OptionsUtil.loadOptionsFromFile(config, saved.file().toString(), options, all);
    Map<String, ColumnFamilyDescriptor> byName = new HashMap<>();
    for (ColumnFamilyDescriptor descriptor : all) {
      own(descriptor.getOptions());
      byName.put(new String(descriptor.getName(), UTF_8), descriptor);
    }
    if (!byName.keySet().containsAll(families)) {
      throw Failure.unsupported("A column family's name is not text; use the application");
    }
    options.setWalDir(wals.toString());
    options.setCreateIfMissing(false).setErrorIfExists(false).setCreateMissingColumnFamilies(false);
    return families.stream().map(byName::get).toList();
  }

  private void adopt(List<ColumnFamilyHandle> handles, List<String> families) {
    resources.addAll(handles);
    handle = handles.get(families.indexOf(family));
  }

  private Manifest usableManifest() throws IOException {
    Manifest manifest = Manifest.of(Folders.local(location), contents);
    requireFamily(manifest.families());
    // RocksDB does not save them, and crashes without them.
    if (manifest.usesOtherPaths()) {
      throw Failure.unsupported(
          location + " has several db_paths or cf_paths; use its application");
    }
    return manifest;
  }

  private SavedOptions savedOptions() throws IOException {
    String absent = location + " has no OPTIONS file; open it once with its application";
    return SavedOptions.of(path, contents).orElseThrow(() -> Failure.unsupported(absent));
  }

  /** RocksDB would find out too, but what is read before it would give a vaguer error. */
  private void requireFresh() throws IOException {
    if (!anchored) {
      return;
    }
    DatabaseAnchor anchor = shield.anchorOf(path.toString());
    if (Folders.isDatabase(path)) {
      anchor = anchor.withWalFolder(Folders.local(location).withSaved(contents).wals().toString());
    }
    try {
      anchor.status();
    } catch (RollbackException e) {
      // Such a store's record has another name, and the advice to accept it would be wrong.
      if (Folders.isDatabase(path)) {
        SavedOptions.of(path, contents)
            .map(Compatibility::new)
            .ifPresent(Compatibility::requireNoProofs);
      }
      throw e;
    }
  }

  private void requireDatabase() {
    if (!Folders.isDatabase(path)) {
      throw Failure.notFound("There is no database in " + location + "; check the path");
    }
  }

  private void requireFamily(List<String> families) {
    if (!families.contains(family)) {
      throw Failure.notFound(
          "%s has no column family \"%s\"; it has %s"
              .formatted(location, family, String.join(", ", families)));
    }
  }

  private void requireAllFiles(Manifest manifest) throws IOException {
    Set<String> missing = manifest.missingFrom(Listing.of(path).members());
    if (!missing.isEmpty()) {
      throw new Failure(
          Exit.DAMAGED,
          ("%s lacks %s. Restore it from a backup; or, if the database has db_paths or cf_paths,"
                  + " use its application")
              .formatted(location, missing.iterator().next()));
    }
  }

  private <T extends AbstractNativeReference> T own(T resource) {
    resources.add(resource);
    return resource;
  }
}
