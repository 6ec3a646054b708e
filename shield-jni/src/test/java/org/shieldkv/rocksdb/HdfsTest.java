package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.await;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Checkpoint;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.MutableDBOptions;
import org.rocksdb.Options;
import org.rocksdb.RestoreOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.MiniHdfs;

@Timeout(180)
@Tag("extended")
class HdfsTest extends DatabaseTestCase {
  private static MiniHdfs hdfs;

  private final String root = "/" + UUID.randomUUID();

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    hdfs = new MiniHdfs(folder, 1);
  }

  @AfterAll
  static void stop() throws IOException {
    try {
      assertThat(hdfs.shows(Records.MARKER)).as("plaintext in a block").isFalse();
      try (FSDataOutputStream out = hdfs.fs.create(MiniHdfs.at("/control"))) {
        out.writeBytes(Records.MARKER);
      }
      assertThat(hdfs.shows(Records.MARKER)).as("the search works").isTrue();
    } finally {
      hdfs.close();
    }
  }

  private ShieldSettings.Builder settings() {
    return onHdfs(hdfs.confFolder(), root);
  }

  /** Each is like another host. */
  private ShieldEnv host(ShieldSettings.Builder settings) {
    return own(ShieldEnv.open(settings.build()));
  }

  private RocksDB openOn(ShieldEnv host, String name) throws RocksDBException {
    return own(RocksDB.open(host.applyTo(large()), name));
  }

  private Options large() {
    return plainOptions("", "write_buffer_size=64000000");
  }

  @ParameterizedTest
  @CsvSource({
    "'', ''",
    "avoid_flush_during_recovery=true WAL_ttl_seconds=1000 track_and_verify_wals_in_manifest=true, enable_blob_files=true",
    "use_direct_reads=true use_direct_io_for_flush_and_compaction=true max_manifest_file_size=100 recycle_log_file_num=2, paranoid_file_checks=true"
  })
  void recordsSurviveFlushesCompactionsAndReopening(String database, String family)
      throws Exception {
    ShieldEnv host = host(settings());
    for (int round = 0; round < 2; round++) {
      try (RocksDB db = RocksDB.open(host.applyTo(plainOptions(database, family)), "db")) {
        assertThat(Records.count(db)).isEqualTo(round * 1500);
        Records.put(db, round * 1500, round * 1500 + 1400);
        db.compactRange();
        db.setOptions(MutableColumnFamilyOptions.builder().setMaxWriteBufferNumber(3).build());
        db.setDBOptions(MutableDBOptions.builder().setMaxBackgroundJobs(3).build());
        Records.put(db, round * 1500 + 1400, round * 1500 + 1500);
      }
    }

    assertThat(Records.count(openOn(host(settings()), "/db"))).isEqualTo(3000);
    assertThat(hdfs.names(root + "/db"))
        .contains("CURRENT")
        .anyMatch(name -> name.endsWith(".sst"));
    assertThat(files()).isEmpty();
  }

  @Test
  void aUriNeedsNoSettingAndDestroyingLeavesNothing() throws Exception {
    String uri = hdfs.uri() + root + "/with space/db";
    ShieldEnv host = own(ShieldOnHadoop.open(SETTINGS, hdfs.fs.getConf()));
    try (RocksDB db = openOn(host, uri)) {
      Records.put(db, 0, 100);
      flush(db);
    }
    try (RocksDB db = openOn(host(settings()), "with space/db")) {
      assertThat(Records.count(db)).isEqualTo(100);
    }

    RocksDB.destroyDB(uri, host.applyTo(large()));

    assertThat(hdfs.names(root + "/with space")).isEmpty();
  }

  @Test
  void mistakesAreNamed() {
    assertFails(Reason.SETTINGS, () -> openOn(shield, "hdfs:///db"))
        .hasMessageContaining("with a host");
    assertFails(Reason.SETTINGS, () -> openOn(shield, "nonsense://127.0.0.1/db"))
        .hasMessageContaining("does not know");
    assertFails(Reason.SETTINGS, () -> host(SETTINGS.toBuilder().storage("hdfs:///data")))
        .hasMessageContaining("fs.defaultFS");
    assertFails(Reason.SETTINGS, () -> host(settings().set("shield.hadoop.conf", path(""))))
        .hasMessageContaining("core-site.xml");
    assertFails(
            Reason.SETTINGS,
            () ->
                host(
                    settings()
                        .set("shield.hadoop.keytab", "k")
                        .set("shield.hadoop.principal", "p")))
        .hasMessageContaining("not kerberos");
    assertFails(Reason.IO, () -> host(settings().set("shield.storage.cache.dir", path("missing"))))
        .hasMessageContaining("shield.storage.cache.dir");
    assertFails(
            Reason.UNSUPPORTED,
            () -> RocksDB.open(host(settings()).applyTo(large().setWalDir("wal")), "db"))
        .hasMessageContaining("shield.storage.logs");
  }

  @Test
  void checkpointsBackupsAndIngestionWork() throws Exception {
    ShieldEnv host = host(settings().set("shield.storage.logs", path("logs")));
    RocksDB db = openOn(host, "db");
    Records.put(db, 0, 100);
    try (SstFileWriter table = new SstFileWriter(own(new EnvOptions()), host.applyTo(large()))) {
      table.open("file:" + path("local.sst"));
      table.put(Records.key(100), Records.value(100));
      table.finish();
    }
    db.ingestExternalFile(
        List.of("file:" + path("local.sst")),
        own(new IngestExternalFileOptions().setMoveFiles(true)));
    Records.put(db, 101, 200);
    own(Checkpoint.create(db)).createCheckpoint("checkpoint");
    Records.put(db, 200, 300);
    // RocksJava wants a local folder of that name, and the backups go to HDFS.
    BackupEngine backups =
        own(host.openBackupEngine(own(new BackupEngineOptions(folder.toString()))));
    backups.createNewBackup(db, false);
    backups.restoreDbFromLatestBackup("restored", "restored", own(new RestoreOptions(false)));

    assertThat(Records.count(openOn(host, "checkpoint"))).isEqualTo(200);
    assertThat(Records.count(openOn(host, "restored"))).isEqualTo(300);
    assertThat(hdfs.names(root + folder + "/private/1")).anyMatch(name -> name.endsWith(".log"));
  }

  @Test
  void followersOnOtherHostsKeepUpWithALivePrimary() throws Exception {
    RocksDB db = openOn(host(settings().set("shield.storage.delete.delay", "1h")), "db");
    RocksDB secondary =
        own(
            RocksDB.openAsSecondary(
                host(settings()).applyTo(large()), "db", "file:" + path("secondary")));
    for (int round = 1; round <= 4; round++) {
      Records.put(db, (round - 1) * 1000, round * 1000 - 10);
      secondary.tryCatchUpWithPrimary();
      if (round % 2 == 1) {
        flush(db);
      }
      Records.put(db, round * 1000 - 10, round * 1000);
      secondary.tryCatchUpWithPrimary();
      assertThat(Records.count(secondary)).isEqualTo(round * 1000);
    }
    RocksDB readOnly = own(RocksDB.openReadOnly(host(settings()).applyTo(large()), "db"));
    List<String> tables =
        hdfs.names(root + "/db").stream().filter(name -> name.endsWith(".sst")).toList();

    Records.put(db, 0, 4001);
    db.compactRange();
    hdfs.cluster.triggerHeartbeats();

    assertThat(hdfs.names(root + "/db")).doesNotContainAnyElementsOf(tables);
    assertThat(Records.count(readOnly)).isEqualTo(4000);
    secondary.tryCatchUpWithPrimary();
    assertThat(Records.count(secondary)).isEqualTo(4001);
  }

  @Test
  void aLiveWriterKeepsItsLockAndFreesDeletedFiles() throws Exception {
    ShieldEnv host = host(settings().set("shield.storage.delete.delay", "1s"));
    RocksDB db = openOn(host, "db");
    Records.put(db, 0, 10);
    flush(db);

    assertFails(Reason.CONFLICT, () -> openOn(host, "db")).hasMessageContaining("this process");
    assertFails(Reason.CONFLICT, () -> openOn(host(settings()), "db"))
        .hasMessageContaining("alive");
    await(() -> hdfs.fs.getContentSummary(MiniHdfs.at(root + "/db/WRITER")).getFileCount() == 0);

    Records.put(db, 10, 20);
    db.closeE();
    assertThat(hdfs.names(root + "/db")).doesNotContain("WRITER");
    assertThat(Records.count(openOn(host(settings()), "db"))).isEqualTo(20);
  }

  @Test
  void aWriterThatHasLostOneLocationGivesUpTheOthers() throws Exception {
    ShieldSettings.Builder settings =
        settings().set("shield.storage.logs", hdfs.uri() + root + "/logs");
    RocksDB deposed = openOn(host(settings), "db");
    Records.put(deposed, 0, 10);
    hdfs.fs.delete(MiniHdfs.at(root + "/db/WRITER"), true);

    assertThat(Records.count(openOn(host(settings), "db"))).isEqualTo(10);
    assertFails(Reason.CONFLICT, () -> Records.put(deposed, 10, 11));
  }

  @Test
  void aRenameThatADeadWriterBeganIsFinished() throws Exception {
    try (RocksDB db = openOn(host(settings()), "db")) {
      Records.put(db, 0, 10);
    }
    hdfs.fs.mkdirs(MiniHdfs.at(root + "/db/WRITER/1-dead/beat-200-7"));
    hdfs.fs.rename(
        MiniHdfs.at(root + "/db/CURRENT"), MiniHdfs.at(root + "/db/WRITER/1-dead/to-CURRENT"));

    try (RocksDB db = openOn(host(settings()), "db")) {
      assertThat(Records.count(db)).isEqualTo(10);
    }
    hdfs.fs.mkdirs(MiniHdfs.at(root + "/db/WRITER/2-newer"));
    assertFails(Reason.UNSUPPORTED, () -> openOn(host(settings()), "db"));
  }

  @Test
  void aChangedTableIsRefused() throws Exception {
    try (RocksDB db = openOn(host(settings()), "db")) {
      Records.put(db, 0, 500);
      flush(db);
    }
    var table = hdfs.fs.globStatus(MiniHdfs.at(root + "/db/*.sst"))[0].getPath();
    byte[] bytes = own(hdfs.fs.open(table)).readAllBytes();
    bytes[9000] ^= 1;
    try (OutputStream out = hdfs.fs.create(table)) {
      out.write(bytes);
    }

    assertFails(Reason.DAMAGED, () -> Records.count(openOn(host(settings()), "db")));
  }

  @Test
  void theCacheServesHotTablesWithinItsBoundAndItsDamageIsHarmless() throws Exception {
    ShieldEnv host =
        host(
            settings()
                .set("shield.storage.cache.dir", folder.toString())
                .set("shield.storage.cache.bytes", "1m"));
    Options options =
        large().setTableFormatConfig(new BlockBasedTableConfig().setNoBlockCache(true));
    RocksDB db = own(RocksDB.open(host.applyTo(options), "db"));
    WriteOptions unlogged = own(new WriteOptions().setDisableWAL(true));
    for (int i = 0; i < 20_000; i++) {
      db.put(unlogged, Records.key(i), Records.value(i));
    }
    flush(db);
    for (int i = 0; i < 20_000; i += 50) {
      assertThat(db.get(Records.key(i))).isEqualTo(Records.value(i));
    }

    assertThat(host.statistics().tableCacheHits()).isGreaterThan(200);
    Path cache = descriptorOfCache();
    assertThat(Files.size(cache)).isEqualTo(1 << 20);
    assertThat(Files.readString(cache, ISO_8859_1).contains(Records.MARKER)).isFalse();
    Files.write(cache, new byte[1 << 20]);
    assertThat(db.get(Records.key(19_950))).isEqualTo(Records.value(19_950));
    assertThat(files()).isEmpty();
  }

  private Path descriptorOfCache() throws IOException {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          if (Files.readSymbolicLink(descriptor).startsWith(folder)) {
            return descriptor;
          }
        } catch (IOException closedMeanwhile) {
          // It was not the cache's.
        }
      }
    }
    throw new AssertionError("No file is open in the cache's folder");
  }

  @Test
  void backgroundThreadsActAsTheUserWhoOpenedIt() throws Exception {
    UserGroupInformation user = UserGroupInformation.createRemoteUser("orders");
    ShieldEnv host = user.doAs((PrivilegedExceptionAction<ShieldEnv>) () -> host(settings()));
    assertFails(Reason.IO, () -> openOn(host, "db"))
        .hasMessageContaining("Permission denied")
        .hasMessageNotContaining("\n");
    hdfs.fs.mkdirs(MiniHdfs.at(root));
    hdfs.fs.setOwner(MiniHdfs.at(root), "orders", null);

    RocksDB db = openOn(host, "db");
    Records.put(db, 0, 10);
    flush(db);

    assertThat(hdfs.fs.globStatus(MiniHdfs.at(root + "/db/*.sst")))
        .singleElement()
        .matches(table -> table.getOwner().equals("orders"));
  }

  @Test
  void neitherAnInterruptNorAnyOrderOfClosingLosesARecord() throws Exception {
    ShieldEnv host = host(settings());
    RocksDB db = openOn(host, "db");
    Thread.currentThread().interrupt();
    Records.put(db, 0, 10);
    db.syncWal();
    assertThat(Thread.interrupted()).isTrue();
    host.close();
    Records.put(db, 10, 20);
    flush(db);
    db.closeE();

    assertThat(Records.count(openOn(host(settings()), "db"))).isEqualTo(20);
  }

  @Test
  void aCompactionIsOffloadedAcrossPlacements() throws Exception {
    ShieldEnv worker = own(ShieldOnHadoop.open(SETTINGS, hdfs.fs.getConf()));
    ShieldEnv host =
        host(settings().storage(folder.toString()).set("shield.storage.tables", hdfs.uri() + root));
    Options options = host.offload(host.applyTo(large()), job -> Optional.of(worker.compact(job)));
    try (RocksDB db = RocksDB.open(options, "db")) {
      for (int round = 0; round < 2; round++) {
        Records.put(db, 0, 1000);
        flush(db);
      }
      db.compactRange();
      assertThat(Records.count(db)).isEqualTo(1000);
    }

    assertThat(host.statistics().compactionsOffloaded()).isPositive();
    assertThat(hdfs.names(root + "/db"))
        .hasSize(2)
        .allMatch(name -> name.matches("PLACED-1-tables-.*|\\d+\\.sst"));
  }
}
