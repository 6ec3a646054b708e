package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.shieldkv.testing.Waiting.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.Checkpoint;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.DbPath;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.RestoreOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileManager;
import org.rocksdb.SstFileWriter;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;

/** Nothing that RocksDB or an operator honestly does looks like an attack. */
@Timeout(180)
class AnchoredFeaturesTest extends DatabaseTestCase {
  private ShieldSettings settings;
  private ShieldEnv anchored;

  @BeforeEach
  void anchor() {
    settings = SETTINGS.toBuilder().anchor(path("anchor")).build();
    anchored = own(ShieldEnv.open(settings));
  }

  private Options anchoredOptions() {
    return anchored.applyTo(plainOptions());
  }

  private int countIn(Options options, String name) throws RocksDBException {
    try (RocksDB db = open(options, name)) {
      return Records.count(db);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "WAL_ttl_seconds=1000 track_and_verify_wals_in_manifest=true track_and_verify_wals=true, ''",
    "recycle_log_file_num=2 max_manifest_file_size=100 avoid_flush_during_recovery=true, enable_blob_files=true",
    "async_wal_precreate=true avoid_unnecessary_blocking_io=true use_fsync=true max_open_files=20, paranoid_file_checks=true",
    "two_write_queues=true allow_2pc=true manual_wal_flush=true wal_compression=kZSTD, compaction_style=kCompactionStyleUniversal",
    "reuse_manifest_on_open=true optimize_manifest_for_recovery=true verify_manifest_content_on_close=true allow_mmap_reads=true, ''"
  })
  void optionsThatMoveFilesAboutRaiseNoAlarm(String database, String family) throws Exception {
    Options options = anchored.applyTo(plainOptions(database, family));
    for (int life = 0; life < 3; life++) {
      try (RocksDB db = open(options)) {
        assertThat(Records.count(db)).isEqualTo(life * 3000);
        Records.put(db, life * 3000, life * 3000 + 2900);
        db.compactRange();
        Records.put(db, life * 3000 + 2900, life * 3000 + 3000);
        assertThat(db.getSortedWalFiles()).isNotNull();
      }
      assertThat(anchored.anchorOf(path("db")).status().orElseThrow().isClosed()).isTrue();
    }
    assertThat(Records.count(own(RocksDB.openReadOnly(options, path("db"))))).isEqualTo(9000);
  }

  @Test
  void logsAndTablesInOtherFoldersAreCovered() throws Exception {
    Supplier<Options> options =
        () ->
            anchored.applyTo(
                plainOptions()
                    .setWalDir(path("wal"))
                    .setDbPaths(List.of(new DbPath(folder.resolve("tables"), 1L << 40))));
    fill(options.get(), 3000);
    assertThat(Records.count(own(RocksDB.openReadOnly(options.get(), path("db"))))).isEqualTo(3000);
    DatabaseAnchor anchor =
        anchored.anchorOf(path("db")).withWalFolder(path("wal")).withFolder(path("tables"));
    assertThat(anchor.accept("").pinnedFiles()).isEqualTo(files(".sst").size());
    assertThat(countIn(options.get(), "db")).isEqualTo(3000);

    List<Path> tables = files(".sst");
    Files.copy(tables.get(0), tables.get(1), StandardCopyOption.REPLACE_EXISTING);
    assertFails(Reason.ROLLBACK, () -> open(options.get()));
    assertFails(Reason.ROLLBACK, () -> RocksDB.openReadOnly(options.get(), path("db")));
  }

  @Test
  void aFileManagerThatDeletesSlowlyTakesLogsOutOfTheAnchorFirst() throws Exception {
    SstFileManager manager = own(new SstFileManager(anchored.env(), null, 1 << 20));
    fill(anchoredOptions().setSstFileManager(manager), 3000);

    assertThat(anchored.anchorOf(path("db")).status().orElseThrow().logs()).isEqualTo(1);
    assertThat(countIn(anchoredOptions(), "db")).isEqualTo(3000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anIngestedTableIsPinnedAndAnchoredAtOnce(boolean moves) throws Exception {
    ShieldEnv periodic =
        own(ShieldEnv.open(settings.toBuilder().anchorPeriodically(Duration.ofHours(1)).build()));
    Options options = periodic.applyTo(plainOptions(), "orders");
    try (RocksDB db = open(options);
        SstFileWriter table = new SstFileWriter(own(new EnvOptions()), options)) {
      StoredFiles.copy(folder.resolve("db"), folder.resolve("before"));
      table.open(path("1.sst"));
      table.put(Records.key(0), Records.value(0));
      table.finish();
      db.ingestExternalFile(
          List.of(path("1.sst")), own(new IngestExternalFileOptions().setMoveFiles(moves)));

      assertThat(periodic.anchorOf(path("db")).named("orders").status().orElseThrow().pinnedFiles())
          .isEqualTo(1);
      assertFails(
          Reason.ROLLBACK, () -> periodic.anchorOf(path("before")).named("orders").status());
    }
    assertThat(countIn(options, "db")).isEqualTo(1);
  }

  @Test
  void checkpointsBackupsAndDatabasesFromBeforeTheAnchorMustBeAccepted() throws Exception {
    BackupEngine backups =
        own(
            anchored.openBackupEngine(
                own(
                    new BackupEngineOptions(
                        Files.createDirectory(folder.resolve("backups")).toString()))));
    try (RocksDB db = open(anchoredOptions());
        RocksDB older = open(options(), "older")) {
      Records.put(db, 0, 3000);
      Records.put(older, 0, 3000);
      backups.createNewBackup(db);
      own(Checkpoint.create(db)).createCheckpoint(path("checkpoint"));
      Records.put(db, 3000, 3010);
      assertFails(Reason.CONFLICT, () -> anchored.anchorOf(path("db")).accept(""))
          .hasMessageContaining("open for writing");
    }
    backups.restoreDbFromLatestBackup(path("db"), path("db"), own(new RestoreOptions(false)));

    for (String name : List.of("db", "checkpoint", "older")) {
      assertFails(Reason.ROLLBACK, () -> open(anchoredOptions(), name))
          .hasMessageContaining("shield anchor accept");
      anchored.anchorOf(path(name)).accept("");
      assertThat(countIn(anchoredOptions(), name)).isEqualTo(3000);
    }
    assertThat(Files.readAllLines(folder.resolve("anchor/audit.log")))
        .hasSize(5)
        .element(1)
        .asString()
        .contains("anchor-accept-failed");
  }

  @Test
  void rekeyingKeepsADatabaseAnchoredWhetherItIsOpenOrClosed() throws Exception {
    fill(anchoredOptions(), 3000);
    Selection all = Selection.olderThan(Duration.ZERO);
    try (Maintenance maintenance = Maintenance.open(settings)) {
      Map<Path, String> before = snapshot();
      assertThat(
              maintenance
                  .rekey(List.of(Location.of(folder.resolve("db"))), all, Progress.NONE)
                  .isComplete())
          .isTrue();
      assertThat(snapshot().get(files(".sst").get(0)))
          .isNotEqualTo(before.get(files(".sst").get(0)));

      try (RocksDB db = open(anchoredOptions().setDisableAutoCompactions(true))) {
        maintenance.rekey(List.of(Location.of(folder.resolve("db"))), all, Progress.NONE);
        db.compactRange();
      }
    }
    assertThat(countIn(anchoredOptions(), "db")).isEqualTo(3000);
  }

  @Test
  void offloadedCompactionsAreAnchoredLikeLocalOnes() throws Exception {
    assumeTrue(isNewestRocksJava());
    Options options = anchored.offload(anchoredOptions(), job -> Optional.of(shield.compact(job)));
    try (RocksDB db = open(options)) {
      for (int round = 0; round < 2; round++) {
        Records.put(db, 0, 3000);
        db.compactRange();
      }
    }

    assertThat(anchored.statistics().compactionsOffloaded()).isPositive();
    assertThat(countIn(anchoredOptions(), "db")).isEqualTo(3000);
  }

  @Test
  void aDatabaseWithColumnFamiliesIsNamedAndOffloadedThroughItsDbOptions() throws Exception {
    assumeTrue(isNewestRocksJava());
    DBOptions options = anchored.applyTo(own(new DBOptions().setCreateIfMissing(true)), "orders");
    anchored.offload(options, job -> Optional.of(shield.compact(job)));
    List<ColumnFamilyDescriptor> families =
        List.of(
            new ColumnFamilyDescriptor(
                RocksDB.DEFAULT_COLUMN_FAMILY, own(new ColumnFamilyOptions())));
    try (RocksDB db = RocksDB.open(options, path("db"), families, new ArrayList<>())) {
      for (int round = 0; round < 2; round++) {
        Records.put(db, 0, 3000);
        db.compactRange();
      }
    }

    assertThat(anchored.statistics().compactionsOffloaded()).isPositive();
    assertThat(countIn(anchored.applyTo(plainOptions(), "orders"), "db")).isEqualTo(3000);
  }

  @Test
  void aWipedFolderIsNoticedByItsPathUntilItIsDestroyedOrReleased() throws Exception {
    Options options = anchoredOptions();
    fill(options, 20);
    RocksDB.destroyDB(path("db"), options);
    assertThat(folder.resolve("db")).doesNotExist();
    assertThat(anchored.anchorOf(path("db")).status()).isEmpty();

    for (ThrowingCallable onPurpose :
        List.<ThrowingCallable>of(
            () -> RocksDB.destroyDB(path("db"), options),
            () -> assertThat(anchored.anchorOf(path("x/../db/")).release("")).isTrue())) {
      fill(options, 20);
      deleteTree(folder.resolve("db"));
      assertFails(Reason.CONFLICT, () -> anchored.anchorOf(path("db")).accept(""));
      assertFails(Reason.ROLLBACK, () -> open(options, "./db"))
          .hasMessageContaining("found: no database");
      assertFails(Reason.CONFLICT, () -> anchored.anchorOf(path("db")).accept(""));
      assertThatCode(onPurpose).doesNotThrowAnyException();
      assertThat(countIn(options, "db")).isZero();
    }
  }

  @Test
  void destroyingOrReadingACopyWithTheSameOptionsLeavesTheDatabaseAnchored() throws Exception {
    Options named = anchored.applyTo(plainOptions(), "orders");
    Options withLogs = anchored.applyTo(plainOptions().setWalDir(path("wal")));
    try (RocksDB db = open(named);
        RocksDB other = open(withLogs, "other")) {
      own(Checkpoint.create(db)).createCheckpoint(path("checkpoint"));
      assertThatThrownBy(() -> RocksDB.openReadOnly(withLogs, path("checkpoint")))
          .isInstanceOf(RocksDBException.class);
      RocksDB.destroyDB(path("checkpoint"), named);
      Records.put(db, 0, 3000);
      Records.put(other, 0, 3000);
    }
    StoredFiles.copy(folder.resolve("db"), folder.resolve("copy"));
    RocksDB.destroyDB(path("copy"), named);

    assertThat(countIn(named, "db")).isEqualTo(3000);
    assertThat(countIn(withLogs, "other")).isEqualTo(3000);
    RocksDB.destroyDB(path("db"), named);
    assertThat(countIn(named, "db")).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    ".sst, 0, ROLLBACK",
    ".blob, 0, ROLLBACK",
    ".sst, 1100, DAMAGED",
    ".blob, 1100, DAMAGED"
  })
  void aSecondaryTellsALostFileFromOneThatThePrimaryDeleted(String kind, int cutTo, Reason reason)
      throws Exception {
    assumeTrue(isNewestRocksJava(), "RocksDB 10.1 crashes when a secondary reads blobs");
    RocksDB db = open(anchored.applyTo(plainOptions("", "enable_blob_files=true")));
    RocksDB secondary =
        own(RocksDB.openAsSecondary(anchoredOptions(), path("db"), path("secondary")));
    for (int round = 0; round < 2; round++) {
      Records.put(db, 0, 100);
      db.compactRange();
    }
    secondary.tryCatchUpWithPrimary();
    assertThat(Records.count(secondary)).isEqualTo(100);

    Records.put(db, 100, 200);
    flush(db);
    Path newest = files(kind).get(files(kind).size() - 1);
    if (cutTo == 0) {
      Files.delete(newest);
    } else {
      StoredFiles.cut(newest, cutTo);
    }

    assertFails(reason, secondary::tryCatchUpWithPrimary);
    assertFails(
        reason, () -> RocksDB.openAsSecondary(anchoredOptions(), path("db"), path("another")));
  }

  @Test
  void anUnreachableAnchorFailsWritesUntilItIsBack() throws Exception {
    WriteOptions synced = own(new WriteOptions().setSync(true));
    try (RocksDB db = open(anchoredOptions().setBgerrorResumeRetryInterval(10_000))) {
      Thread.currentThread().interrupt();
      db.put(synced, Records.key(0), Records.value(0));
      assertThat(Thread.interrupted()).isTrue();

      Files.move(folder.resolve("anchor"), folder.resolve("unmounted"));
      assertFails(Reason.UNAVAILABLE, () -> db.put(synced, Records.key(1), Records.value(1)))
          .hasMessageContaining("anchor");
      assertThat(db.get(Records.key(0))).isNotNull();
      Files.move(folder.resolve("unmounted"), folder.resolve("anchor"));

      await(() -> catchThrowable(() -> db.put(synced, Records.key(1), Records.value(1))) == null);
    }
    assertThat(countIn(anchoredOptions(), "db")).isEqualTo(2);
  }

  @Test
  void aBusyPrimaryNeverAlarmsItsFollowers() throws Exception {
    RocksDB db =
        open(
            anchored.applyTo(
                plainOptions("max_manifest_file_size=100 max_manifest_space_amp_pct=0", "")));
    RocksDB secondary =
        own(RocksDB.openAsSecondary(anchoredOptions(), path("db"), path("secondary")));
    FutureTask<Void> writing =
        new FutureTask<>(
            () -> {
              Records.put(db, 0, 30_000);
              return null;
            });
    new Thread(writing).start();
    try {
      while (!writing.isDone()) {
        assertThat(anchored.anchorOf(path("db")).status()).isPresent();
        Throwable failure = catchThrowable(secondary::tryCatchUpWithPrimary);
        assertThat(failure == null || failure.getMessage().contains("switched to a new MANIFEST"))
            .as("%s", failure)
            .isTrue();
      }
    } finally {
      writing.get();
    }
    db.compactRange();
    db.close();
    secondary.tryCatchUpWithPrimary();

    assertThat(Records.count(secondary)).isEqualTo(30_000);
  }

  @Test
  void closingInAnyOrderIsSafe() throws Exception {
    DatabaseAnchor anchor = anchored.anchorOf(path("db"));
    RocksDB db = open(anchoredOptions());
    Records.put(db, 0, 10);
    anchored.close();

    assertFails(Reason.CLOSED, anchor::status);
    db.syncWal();
    db.closeE();
    assertThat(countIn(own(ShieldEnv.open(settings)).applyTo(plainOptions()), "db")).isEqualTo(10);
    assertThat(shield.anchorOf(path("db")).status().orElseThrow().epoch()).isZero();
  }
}
