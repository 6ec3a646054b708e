package org.shieldkv.rocksdb;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Env;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksObject;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.offload.Workers;
import org.shieldkv.internal.offload.WorkersConfig;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.DatabaseConfig;
import org.shieldkv.rocksdb.internal.LazyStorage;
import org.shieldkv.rocksdb.internal.NativeErrors;
import org.shieldkv.rocksdb.internal.NativeJobs;
import org.shieldkv.rocksdb.internal.NativeLibrary;
import org.shieldkv.rocksdb.internal.engine.NativeEngine;
import org.shieldkv.rocksdb.internal.offload.Offloader;

/**
 * Makes stock RocksJava encrypt and authenticate every file that it writes, each under its own key.
 *
 * <p>Whoever controls the storage cannot read keys or values, and a file that they change, remove
 * or swap is an error. They can still see names and sizes and, unless {@code shield.anchor} is set,
 * put a whole database back to an earlier state; {@code docs/design/security.md} has the details.
 *
 * <pre>{@code
 * try (ShieldEnv shield = ShieldEnv.open(Path.of("shield.properties"));
 *     Options options = shield.applyTo(new Options().setCreateIfMissing(true));
 *     RocksDB db = RocksDB.open(options, path)) {
 *   db.put(key, value);
 * }
 * }</pre>
 *
 * <p>One instance serves any number of databases and threads. It may be closed before them: they
 * keep working, and the keys are wiped when the last of them closes.
 *
 * <p>Methods here throw {@link ShieldException}. Inside RocksDB the same failures arrive as a
 * {@link RocksDBException}, which {@link #reasonOf} classifies.
 */
public final class ShieldEnv implements AutoCloseable {
  private final ShieldSettings settings;
  private final ConfiguredKeySource keys;
  private final LazyStorage storage;
  private final @Nullable Workers workers;
  private final AnchorConfig anchorConfig;
  private final Optional<Anchor> anchor;
  private final NativeEngine engine;
  private final Optional<JmxMetrics> metrics;

  private ShieldEnv(
      ShieldSettings settings,
      ConfiguredKeySource keys,
      LazyStorage storage,
      @Nullable Workers workers,
      AnchorConfig anchorConfig,
      Optional<Anchor> anchor) {
    this.settings = settings;
    this.anchorConfig = anchorConfig;
    this.anchor = anchor;
    this.keys = keys;
    this.storage = storage;
    this.workers = workers;
    this.engine = new NativeEngine(settings, keys, storage, anchor, false);
    this.metrics =
        DatabaseConfig.of(settings)
            .jmx()
            .filter(wanted -> wanted)
            .map(wanted -> new JmxMetrics(settings.store(), this::statistics, keys));
  }

  /** Opens with the settings in a properties file. */
  public static ShieldEnv open(Path settingsFile) {
    return open(ShieldSettings.load(settingsFile));
  }

  /** Opens with the {@code shield.*} properties, and ignores the others. */
  public static ShieldEnv open(Properties settings) {
    return open(ShieldSettings.of(settings));
  }

  /** Loads the native library, RocksJava's too, and opens the key source. It writes no key. */
  public static ShieldEnv open(ShieldSettings settings) {
    return open(settings, LazyStorage.of(settings));
  }

  static ShieldEnv open(ShieldSettings settings, LazyStorage storage) {
    AnchorConfig anchorConfig = AnchorConfig.of(settings);
    NativeLibrary.loadFor(settings);
    ConfiguredKeySource keys = ConfiguredKeySource.open(settings);
    Workers workers = null;
    Optional<Anchor> anchor = Optional.empty();
    try {
      if (!WorkersConfig.of(settings).workers().isEmpty()) {
        NativeLibrary.requireNewest("Offloading");
        workers = Workers.connect(settings);
      }
      anchor = anchorConfig.openAnchor();
      return new ShieldEnv(settings, keys, storage, workers, anchorConfig, anchor);
    } catch (RuntimeException e) {
      closeAll(keys, storage, workers, anchor);
      throw e;
    }
  }

  /**
   * Whether the native library loads here, with this RocksJava. It never throws; {@link #open} says
   * what is wrong.
   */
  public static boolean isSupported() {
    return loads(null);
  }

  /** Like {@link #isSupported()}, unpacking where {@code shield.native.dir} says. */
  public static boolean isSupported(ShieldSettings settings) {
    return loads(DatabaseConfig.of(settings).nativeDir().orElse(null));
  }

  private static boolean loads(@Nullable Path folder) {
    try {
      NativeLibrary.load(folder);
      return true;
    } catch (ShieldException e) {
      return false;
    }
  }

  /** Why SHIELD failed a RocksDB call, or empty if the failure is not SHIELD's. */
  public static Optional<Reason> reasonOf(RocksDBException failure) {
    return NativeErrors.reasonIn(failure.getMessage());
  }

  /** What was expected and what was found, if the reason is {@link Reason#ROLLBACK}. */
  public static Optional<RollbackException> rollbackOf(RocksDBException failure) {
    return NativeErrors.rollbackIn(failure.getMessage());
  }

  /**
   * Makes the database that is opened with {@code options} encrypted, by replacing their Env.
   *
   * <p>Options that would hide tampering are refused by name, here and again when a database is
   * opened. The options and their copies keep the Env: a later {@code setEnv} throws.
   *
   * @return {@code options}
   */
  public Options applyTo(Options options) {
    return apply(options, anchorConfig.nameOf(Optional.empty()));
  }

  /**
   * Like {@link #applyTo(Options)}, and names the database's record in {@code shield.anchor}, if
   * that is set. A shared anchor needs a name; in any other, the default is the database's path.
   *
   * @param anchorName 1 to 128 bytes of UTF-8 that no other database of the store has. Under an
   *     anchor, each name keeps a few hundred bytes for the life of the process
   */
  public Options applyTo(Options options, String anchorName) {
    return apply(options, anchorConfig.nameOf(Optional.of(anchorName)));
  }

  /** Like {@link #applyTo(Options)}, for a database that is opened with column families. */
  public DBOptions applyTo(DBOptions options) {
    return apply(options, anchorConfig.nameOf(Optional.empty()));
  }

  /** Like {@link #applyTo(Options, String)}. */
  public DBOptions applyTo(DBOptions options, String anchorName) {
    return apply(options, anchorConfig.nameOf(Optional.of(anchorName)));
  }

  /**
   * Has a column family's tables rewritten before they pass {@code shield.key.max.age}. It is
   * needed only with that setting, and {@link #applyTo(Options)} includes it.
   *
   * @return {@code options}
   */
  public ColumnFamilyOptions applyTo(ColumnFamilyOptions options) {
    engine.requireOpen();
    NativeEngine.requireOpen(options);
    limitKeyAge(options.periodicCompactionSeconds(), options::setPeriodicCompactionSeconds);
    return options;
  }

  private Options apply(Options options, String anchorName) {
    NativeEngine.requireOpen(options);
    limitKeyAge(options.periodicCompactionSeconds(), options::setPeriodicCompactionSeconds);
    engine.check(options);
    offloadToWorkers(options);
    return NativeEngine.install(options, envFor(anchorName));
  }

  private DBOptions apply(DBOptions options, String anchorName) {
    engine.check(options);
    offloadToWorkers(options);
    return NativeEngine.install(options, envFor(anchorName));
  }

  /** An Env is never freed, so only a database with a name of its own gets another. */
  private Env envFor(String anchorName) {
    return anchor.isEmpty() ? env() : engine.env(Optional.of(anchorName));
  }

  /**
   * What an operator can do to the database at {@code path}, which is spelt as for {@code
   * RocksDB.open}: check it, or accept it as it is. That works without an anchor too.
   */
  public DatabaseAnchor anchorOf(String path) {
    engine.requireOpen();
    return new DatabaseAnchor(
        new DatabaseAnchor.Shared(engine, anchorConfig, anchor, settings.store()), path);
  }

  /**
   * Offers the compactions of the database that is opened with {@code options} to {@code service},
   * in place of any {@code shield.compaction.workers}. Call it after {@link #applyTo(Options)}.
   * {@code docs/reference/storage.md} says which compactions stay local.
   *
   * @return {@code options}
   */
  public Options offload(Options options, CompactionService service) {
    engine.offload(options, adapt(service));
    return options;
  }

  /** Like {@link #offload(Options, CompactionService)}. */
  public DBOptions offload(DBOptions options, CompactionService service) {
    engine.offload(options, adapt(service));
    return options;
  }

  /**
   * Runs another process's compaction on this thread, with this instance's keys and Hadoop login,
   * and returns the result for its {@link CompactionService}. The job must be of this instance's
   * store. It touches only {@link CompactionJob#locations}, whatever {@code shield.storage} says.
   */
  public byte[] compact(CompactionJob job) {
    if (!job.store().equals(settings.store())) {
      throw new ShieldException(
          Reason.KEY,
          "The compaction job is of store \"%s\", and shield.store is \"%s\""
              .formatted(Printable.of(job.store()), Printable.of(settings.store())));
    }
    engine.requireOpen();
    try (NativeJobs jobs = engine.jobs()) {
      return job.job().run(jobs, keys);
    }
  }

  private static Offloader.Service adapt(CompactionService service) {
    Objects.requireNonNull(service);
    return job -> service.run(new CompactionJob(job));
  }

  private void offloadToWorkers(RocksObject options) {
    Workers pool = workers;
    if (pool != null) {
      engine.offload(options, job -> pool.run(job.store(), job.inputKeys(), job.toBytes()));
    }
  }

  // RocksDB says "never" with 0, and "not set" with a number that is negative in Java.
  private void limitKeyAge(long period, LongConsumer setPeriod) {
    DatabaseConfig.of(settings)
        .maxKeyAge()
        .map(Duration::toSeconds)
        .filter(age -> period <= 0 || period > age)
        .ifPresent(setPeriod::accept);
  }

  /**
   * Opens a backup engine that reads encrypted databases and writes encrypted backups, each file
   * under a new key. Use it in place of {@link BackupEngine#open}, which is refused on any other
   * Env.
   *
   * @param options their backup Env is replaced; one that is not this instance's is refused
   */
  public BackupEngine openBackupEngine(BackupEngineOptions options) throws RocksDBException {
    Env env = env();
    Env backupEnv = engine.backupEnv();
    NativeEngine.requireOpen(options);
    if (options.backupEnv() != null && !List.of(env, backupEnv).contains(options.backupEnv())) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "These BackupEngineOptions have another backup Env, which could receive plaintext; leave"
              + " it unset");
    }
    return BackupEngine.open(env, options.setBackupEnv(backupEnv));
  }

  public ShieldStatistics statistics() {
    return new ShieldStatistics(engine, keys);
  }

  /**
   * The encrypting Env, for classes that take one, such as {@code SstFileManager} and {@code
   * ConfigOptions}. A database that is opened with it is anchored as by {@link #applyTo(Options)}.
   * Closing it does nothing.
   */
  public Env env() {
    return engine.env(anchorConfig.defaultName());
  }

  ShieldSettings settings() {
    return settings;
  }

  /**
   * Wipes the master keys, as soon as no database is open. It may be called more than once, and at
   * any time.
   */
  @Override
  public void close() {
    if (engine.close(() -> closeAll(keys, storage, workers, anchor))) {
      metrics.ifPresent(JmxMetrics::close);
    }
  }

  private static void closeAll(
      ConfiguredKeySource keys,
      LazyStorage storage,
      @Nullable Workers workers,
      Optional<Anchor> anchor) {
    anchor.ifPresent(Anchor::close);
    if (workers != null) {
      workers.close();
    }
    keys.close();
    storage.close();
  }
}
