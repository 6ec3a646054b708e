package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.internal.keyring.KeyringFile;

/** An open database with tables, blob files and archived logs, and the records it should hold. */
final class SampleDatabase implements AutoCloseable {
  static final String MARKER = "confidential";
  static final ShieldSettings STOCK = ShieldSettings.builder().build();

  final Map<String, String> written = new TreeMap<>();
  final RocksDB db;
  final ShieldEnv shield;
  private final Options options;
  private final Random random = new Random(1);

  SampleDatabase(Path path, ShieldSettings settings, Consumer<Options> tuning)
      throws RocksDBException {
    ShieldEnv.isSupported();
    options =
        new Options()
            .setCreateIfMissing(true)
            .setCompressionType(CompressionType.NO_COMPRESSION)
            .setEnableBlobFiles(true)
            .setMinBlobSize(200)
            .setMaxWriteBufferNumber(4)
            .setWalTtlSeconds(3600);
    tuning.accept(options);
    shield = settings.equals(STOCK) ? null : ShieldEnv.open(settings);
    try {
      db = RocksDB.open(shield == null ? options : shield.applyTo(options), path.toString());
    } catch (RocksDBException e) {
      release();
      throw e;
    }
  }

  SampleDatabase(Path path, ShieldSettings settings) throws RocksDBException {
    this(path, settings, options -> {});
  }

  static ShieldSettings instanceKey(long seed) {
    byte[] key = new byte[32];
    new Random(seed).nextBytes(key);
    return ShieldSettings.builder().key(key).build();
  }

  /** Creates a keyring that is quick to open. */
  static ShieldSettings keyring(Path file) {
    ShieldSettings settings =
        ShieldSettings.builder().keyring(file).passphrase("open sesame".toCharArray()).build();
    KeyringFile.create(settings, Argon2Cost.FOR_TESTS).close();
    return settings;
  }

  static ShieldSettings migrating(ShieldSettings settings) {
    return settings.toBuilder().readsPlaintext(true).build();
  }

  /** Makes a closed database with every kind of file, and unflushed records. */
  static Map<String, String> populate(Path path, ShieldSettings settings, Consumer<Options> tuning)
      throws RocksDBException {
    new SampleDatabase(path, settings, tuning).close();
    try (SampleDatabase sample = new SampleDatabase(path, settings, tuning)) {
      return sample.write(60).flush().write(60).flush().write(60).written;
    }
  }

  static Map<String, String> populate(Path path, ShieldSettings settings) throws RocksDBException {
    return populate(path, settings, options -> {});
  }

  static Map<String, String> read(Path path, ShieldSettings settings, Consumer<Options> tuning)
      throws RocksDBException {
    try (SampleDatabase sample = new SampleDatabase(path, settings, tuning)) {
      return sample.records();
    }
  }

  static Map<String, String> read(Path path, ShieldSettings settings) throws RocksDBException {
    return read(path, settings, options -> {});
  }

  SampleDatabase write(int count) throws RocksDBException {
    for (int i = 0; i < count; i++) {
      String key = "key" + random.nextInt(1_000_000);
      String value = MARKER + "-".repeat(random.nextInt(400)) + i;
      db.put(key.getBytes(UTF_8), value.getBytes(UTF_8));
      written.put(key, value);
    }
    return this;
  }

  SampleDatabase flush() throws RocksDBException {
    try (FlushOptions wait = new FlushOptions()) {
      db.flush(wait);
    }
    return this;
  }

  Map<String, String> records() throws RocksDBException {
    Map<String, String> records = new TreeMap<>();
    try (RocksIterator all = db.newIterator()) {
      for (all.seekToFirst(); all.isValid(); all.next()) {
        records.put(new String(all.key(), UTF_8), new String(all.value(), UTF_8));
      }
      all.status();
    }
    return records;
  }

  void backUp(Path folder) throws RocksDBException {
    try (BackupEngineOptions where =
            new BackupEngineOptions(folder.toString()).setBackupEnv(shield.env());
        BackupEngine engine = BackupEngine.open(shield.env(), where)) {
      engine.createNewBackup(db);
    }
  }

  /**
   * Leaves in {@code image} what a crash would, with two live logs, the first of which has lost its
   * second half.
   */
  static void crashWithGap(Path path, ShieldSettings settings, Path image, boolean synced)
      throws Exception {
    try (SampleDatabase sample = new SampleDatabase(path, settings);
        FlushOptions later = new FlushOptions().setWaitForFlush(false)) {
      sample.db.pauseBackgroundWork();
      sample.write(40).db.flush(later);
      sample.write(20);
      if (synced) {
        sample.db.syncWal();
      }
      sample.write(20);
      StoredFiles.copy(path, image);
      sample.db.continueBackgroundWork();
    }
    Path first = StoredFiles.first(image, ".log");
    StoredFiles.cut(first, Files.size(first) / 2);
  }

  @Override
  public void close() {
    db.close();
    release();
  }

  private void release() {
    options.close();
    if (shield != null) {
      shield.close();
    }
  }
}
