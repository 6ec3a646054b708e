package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.Keyring;
import org.shieldkv.testing.MiniHdfs;

/** The maintenance of databases on HDFS, and of those that are spread over several places. */
@Timeout(180)
@Tag("extended")
class HdfsMaintenanceTest extends DatabaseTestCase {
  private static final Location DB = Location.of(Path.of("db"));
  private static MiniHdfs hdfs;

  private final String root = "/" + UUID.randomUUID();

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    hdfs = new MiniHdfs(folder, 1);
  }

  @AfterAll
  static void stop() {
    hdfs.close();
  }

  /** {@code setting} is given a local folder. */
  private ShieldSettings.Builder settings(String setting) {
    ShieldSettings.Builder settings = onHdfs(hdfs.confFolder(), root);
    return setting.isEmpty() ? settings : settings.set(setting, path("elsewhere"));
  }

  private Options optionsOf(ShieldSettings settings) {
    return own(ShieldEnv.open(settings)).applyTo(plainOptions("", "write_buffer_size=64000000"));
  }

  private void create(ShieldSettings settings) throws RocksDBException {
    try (RocksDB db = RocksDB.open(optionsOf(settings), "db")) {
      Records.put(db, 0, 3000);
      flush(db);
      Records.put(db, 3000, 3100);
    }
  }

  private int countWith(ShieldSettings settings) throws RocksDBException {
    try (RocksDB db = RocksDB.open(optionsOf(settings), "db")) {
      return Records.count(db);
    }
  }

  private org.apache.hadoop.fs.Path table() throws IOException {
    return hdfs.fs.globStatus(MiniHdfs.at(root + "/db/*.sst"))[0].getPath();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "shield.storage.logs",
        "shield.storage.manifest",
        "shield.storage.tables",
        "shield.trusted.dir"
      })
  void aDatabaseIsVerifiedRekeyedAndDecryptedInEachPlacement(String setting) throws Exception {
    Files.createDirectory(folder.resolve("elsewhere"));
    ShieldSettings settings = settings(setting).build();
    create(settings);
    Maintenance maintenance = own(Maintenance.open(settings));

    Report verified = maintenance.verify(DB, Progress.NONE);
    Report rekeyed =
        maintenance.rekey(List.of(DB), Selection.olderThan(Duration.ZERO), Progress.NONE);
    Report decrypted = maintenance.decrypt(DB, folder.resolve("plain"), Progress.NONE);

    assertThat(List.of(verified, rekeyed, decrypted)).allMatch(Report::isComplete);
    assertThat(rekeyed.files()).isEqualTo(verified.files()).isGreaterThanOrEqualTo(7);
    assertThat(count(plainOptions(), "plain")).isEqualTo(3100);
    assertThat(countWith(settings)).isEqualTo(3100);
  }

  @Test
  void aMasterVersionIsRetiredOnlyOnceItsFilesAreRekeyed() throws Exception {
    ShieldSettings settings =
        ShieldSettings.builder()
            .keyring(folder.resolve("keyring"))
            .passphraseFile(
                Files.writeString(folder.resolve("passphrase"), "correct horse battery"))
            .set("shield.hadoop.conf", hdfs.confFolder().toString())
            .storage("hdfs://" + root)
            .set("shield.storage.logs", path("logs"))
            .set("shield.storage.lock.timeout", "2s")
            .build();
    Keyring keyring = own(Keyring.create(settings));
    create(settings);
    keyring.rotate();
    Maintenance maintenance = own(Maintenance.open(settings));

    assertFails(Reason.CONFLICT, () -> maintenance.retire(1, List.of(DB)));
    try (RocksDB open = RocksDB.open(optionsOf(settings), "db")) {
      assertFails(
              Reason.CONFLICT,
              () -> maintenance.rekey(List.of(DB), Selection.outdated(), Progress.NONE))
          .hasMessageContaining("close it");
      Records.put(open, 3100, 3200);
      assertThat(maintenance.verify(DB, Progress.NONE).problems()).isEmpty();
    }
    assertThat(maintenance.rekey(List.of(DB), Selection.outdated(), Progress.NONE).isComplete())
        .isTrue();
    maintenance.retire(1, List.of(DB));

    assertThat(countWith(settings)).isEqualTo(3200);
  }

  @Test
  void aUriNeedsNoPlacementAndDamageIsNamedByIt() throws Exception {
    create(settings("").build());
    Maintenance maintenance =
        own(
            Maintenance.open(
                SETTINGS.toBuilder()
                    .set("shield.hadoop.conf", hdfs.confFolder().toString())
                    .build()));
    Location above = Location.of(Path.of(hdfs.uri() + root));
    assertThat(maintenance.verify(above, Progress.NONE).problems()).isEmpty();

    byte[] bytes = DFSTestUtil.readFileAsBytes(hdfs.fs, table());
    bytes[bytes.length / 2] ^= 1;
    try (OutputStream out = hdfs.fs.create(table())) {
      out.write(bytes);
    }
    String name = table().getName();
    assertThat(maintenance.verify(above, Progress.NONE).problems())
        .singleElement()
        .returns(Reason.DAMAGED, Report.Finding::reason)
        .returns(above.path().resolve("db").resolve(name), Report.Finding::file);

    hdfs.fs.delete(table(), false);
    assertThat(maintenance.verify(above, Progress.NONE).problems())
        .anyMatch(problem -> problem.message().contains(hdfs.uri() + root + "/db lacks " + name));
  }

  @Test
  void aPlaintextDatabaseIsEncryptedInPlace() throws Exception {
    fill(plainOptions(), 500);
    hdfs.fs.copyFromLocalFile(MiniHdfs.at(path("db")), MiniHdfs.at(root + "/db"));
    ShieldSettings settings = settings("").build();
    Maintenance maintenance = own(Maintenance.open(settings));

    assertThat(maintenance.encrypt(DB, Progress.NONE).isComplete()).isTrue();

    assertThat(maintenance.verify(DB, Progress.NONE).problems()).isEmpty();
    assertThat(countWith(settings)).isEqualTo(500);
  }

  @Test
  void settingsThatMissAPlaceOrAddOneChangeNothing() throws Exception {
    create(settings("shield.storage.logs").build());
    Maintenance missing = own(Maintenance.open(settings("").build()));
    Maintenance follower =
        own(
            Maintenance.open(
                settings("")
                    .set("shield.storage.logs", path("unmounted"))
                    .set("shield.storage.logs.required", "false")
                    .build()));
    Maintenance adding =
        own(
            Maintenance.open(
                settings("shield.storage.logs")
                    .set("shield.storage.blobs", path("blobs"))
                    .build()));

    assertFails(Reason.CONFLICT, () -> missing.verify(DB, Progress.NONE));
    assertFails(Reason.CONFLICT, () -> follower.verify(DB, Progress.NONE));
    assertFails(
        Reason.CONFLICT, () -> adding.rekey(List.of(DB), Selection.outdated(), Progress.NONE));

    assertThat(countWith(settings("shield.storage.logs").build())).isEqualTo(3100);
  }

  @Test
  void plaintextLogsOnATrustedVolumeAreLeftAlone() throws Exception {
    Files.createDirectory(folder.resolve("elsewhere"));
    ShieldSettings settings =
        settings("shield.trusted.dir").set("shield.trusted.logs", "plain").build();
    create(settings);
    Maintenance maintenance = own(Maintenance.open(settings));

    assertThat(maintenance.encrypt(DB, Progress.NONE))
        .returns(true, Report::isComplete)
        .returns(0, Report::files);
    assertThat(maintenance.verify(DB, Progress.NONE).problems()).isEmpty();
    maintenance.decrypt(DB, folder.resolve("plain"), Progress.NONE);

    assertThat(count(plainOptions(), "plain")).isEqualTo(3100);
    Maintenance strict = own(Maintenance.open(settings("shield.trusted.dir").build()));
    assertThat(strict.encrypt(DB, Progress.NONE).remaining()).hasSize(1);
    assertThat(strict.verify(DB, Progress.NONE).problems())
        .extracting(Report.Finding::reason)
        .containsExactly(Reason.PLAINTEXT);
  }

  @Test
  void aTreeIsSearchedInEachOfItsPlaces() throws Exception {
    ShieldSettings settings = settings("shield.storage.tables").build();
    create(settings);
    Path stray = Files.writeString(folder.resolve("elsewhere/new.sst"), "plaintext");

    assertThat(
            own(Maintenance.open(settings))
                .verify(Location.of(Path.of("/")), Progress.NONE)
                .problems())
        .extracting(Report.Finding::file)
        .containsExactly(stray);
  }
}
