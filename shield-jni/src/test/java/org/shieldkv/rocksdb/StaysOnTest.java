package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Env;
import org.rocksdb.OptimisticTransactionDB;
import org.rocksdb.Options;
import org.rocksdb.OptionsUtil;
import org.rocksdb.PlainTableConfig;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksMemEnv;
import org.rocksdb.SstFileManager;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.TtlDB;
import org.shieldkv.ShieldException.Reason;

/** What was configured holds, or the call is refused. */
class StaysOnTest extends DatabaseTestCase {
  private ShieldEnv anchored() {
    return own(ShieldEnv.open(SETTINGS.toBuilder().anchor(path("anchor")).build()));
  }

  /** Every kind of open, with and without column families. */
  private List<ThrowingCallable> opens(Options options) {
    DBOptions database = own(new DBOptions(options));
    List<ColumnFamilyDescriptor> families =
        List.of(
            new ColumnFamilyDescriptor(
                RocksDB.DEFAULT_COLUMN_FAMILY, own(new ColumnFamilyOptions(options))));
    TransactionDBOptions locks = own(new TransactionDBOptions());
    String db = path("db");
    return List.of(
        () -> own(RocksDB.open(options, db)),
        () -> own(RocksDB.open(database, db, families, new ArrayList<>())),
        () -> own(RocksDB.openReadOnly(options, db)),
        () -> own(RocksDB.openReadOnly(database, db, families, new ArrayList<>())),
        () -> own(RocksDB.openAsSecondary(options, db, path("second"))),
        () ->
            own(RocksDB.openAsSecondary(database, db, path("second"), families, new ArrayList<>())),
        () -> own(TtlDB.open(options, db, 0, true)),
        () -> own(TtlDB.open(database, db, families, new ArrayList<>(), List.of(0), true)),
        () -> own(TransactionDB.open(options, locks, db)),
        () -> own(TransactionDB.open(database, locks, db, families, new ArrayList<>())),
        () -> own(OptimisticTransactionDB.open(options, db)),
        () -> own(OptimisticTransactionDB.open(database, db, families, new ArrayList<>())));
  }

  private void assertEveryOpenRefuses(Options options, String cause) throws Exception {
    Map<Path, String> before = snapshot();
    for (ThrowingCallable open : opens(options)) {
      assertFails(Reason.UNSUPPORTED, open).hasMessageContaining(cause);
    }
    assertThat(snapshot()).isEqualTo(before);
  }

  @Test
  void optionsAndTheirCopiesRefuseAnotherEnv() throws Exception {
    Options options = options();
    Env ours = options.getEnv();
    DBOptions database = own(new DBOptions(options));
    Options joined = own(new Options(database, own(new ColumnFamilyOptions(options))));

    assertFails(Reason.UNSUPPORTED, () -> options.setEnv(Env.getDefault()));
    assertFails(Reason.UNSUPPORTED, () -> options.setEnv(own(new RocksMemEnv(ours))));
    assertFails(Reason.UNSUPPORTED, () -> own(new Options(options)).setEnv(Env.getDefault()));
    assertFails(Reason.UNSUPPORTED, () -> database.setEnv(Env.getDefault()));
    assertFails(Reason.UNSUPPORTED, () -> joined.setEnv(Env.getDefault()));

    assertThat(options.setEnv(ours).getEnv()).isSameAs(ours);
    fill(joined, 100);
    assertAllEncrypted();
  }

  @Test
  void onlyApplyToReplacesTheEnvThatHasTheAnchorsName() {
    ShieldEnv anchored = anchored();
    DBOptions options = anchored.applyTo(own(new DBOptions()), "first");
    Env first = options.getEnv();

    assertFails(Reason.UNSUPPORTED, () -> options.setEnv(anchored.env()));
    assertThat(anchored.applyTo(options, "second").getEnv()).isNotSameAs(first);
  }

  @Test
  void stockOptionsTakeAnyEnvEvenAfterTheirLastWasClosed() {
    Options options = plainOptions();
    try (Env memory = new RocksMemEnv(Env.getDefault())) {
      options.setEnv(memory);
    }

    assertThat(options.setEnv(Env.getDefault()).getEnv()).isSameAs(Env.getDefault());
  }

  @Test
  void loadingSavedOptionsKeepsTheVeryEnv() throws Exception {
    open(plainOptions(), "plain").close();
    ConfigOptions config = own(new ConfigOptions());
    String saved = StoredFiles.first(folder.resolve("plain"), "OPTIONS").toString();
    DBOptions options = anchored().applyTo(own(new DBOptions()), "name");
    List<ColumnFamilyDescriptor> families = new ArrayList<>();

    OptionsUtil.loadLatestOptions(config, path("plain"), options, new ArrayList<>());
    OptionsUtil.loadOptionsFromFile(config.setEnv(Env.getDefault()), saved, options, families);
    RocksDB db = own(RocksDB.open(options, path("db"), families, new ArrayList<>()));

    assertThat(db.getEnv().getNativeHandle()).isEqualTo(options.getEnv().getNativeHandle());
    assertThat(StoredFiles.plaintext(folder.resolve("db"))).isEmpty();
  }

  @Test
  void everyKindOfOpenRefusesUnsafeOptions() throws Exception {
    fill(options(), 100);

    assertEveryOpenRefuses(options().setParanoidChecks(false), "paranoid_checks");
    assertEveryOpenRefuses(
        options().setAllowMmapReads(true).setTableFormatConfig(new PlainTableConfig()),
        "allow_mmap_reads");
  }

  @Test
  void salvageAndStockDatabasesMayHaveThem() throws Exception {
    ShieldEnv salvage =
        own(ShieldEnv.open(SETTINGS.toBuilder().set("shield.salvage", "true").build()));
    fill(options(), 100);
    Options options = salvage.applyTo(plainOptions()).setParanoidChecks(false);

    assertThat(Records.count(own(RocksDB.openReadOnly(options, path("db"))))).isEqualTo(100);
    open(plainOptions().setParanoidChecks(false), "plain");
  }

  @Test
  void aReaderNeedNotRewriteOldKeys() throws Exception {
    ShieldEnv aging =
        own(ShieldEnv.open(SETTINGS.toBuilder().maxKeyAge(Duration.ofDays(1)).build()));
    fill(options(), 100);
    Options options = aging.applyTo(plainOptions()).setPeriodicCompactionSeconds(0);

    assertThat(Records.count(own(RocksDB.openReadOnly(options, path("db"))))).isEqualTo(100);
    assertFails(Reason.UNSUPPORTED, () -> open(options)).hasMessageContaining("max.age");
  }

  @Test
  void anSstFileManagerOnAnotherEnvIsRefused() throws Exception {
    fill(options(), 100);
    for (Env env : List.of(Env.getDefault(), own(ShieldEnv.open(SETTINGS)).env())) {
      Options options = options();
      try (SstFileManager manager = new SstFileManager(env)) {
        options.setSstFileManager(manager);
      }

      assertEveryOpenRefuses(options, "SstFileManager");
      assertFails(Reason.UNSUPPORTED, () -> RocksDB.destroyDB(path("db"), options));
    }
    assertThat(Files.exists(folder.resolve("db/CURRENT"))).isTrue();
  }

  @Test
  void aManagerOnTheRightEnvOutlivesItsJavaObject() throws Exception {
    Options options = options();
    try (SstFileManager manager = new SstFileManager(shield.env())) {
      options.setSstFileManager(manager);
    }

    fill(options, 100);
    assertAllEncrypted();
  }
}
