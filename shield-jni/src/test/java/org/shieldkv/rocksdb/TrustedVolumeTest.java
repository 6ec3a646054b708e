package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException.Reason;

@Timeout(120)
class TrustedVolumeTest extends DatabaseTestCase {
  private ShieldEnv twin(String logs) {
    return own(
        ShieldEnv.open(
            SETTINGS.toBuilder()
                .trustedDir(folder.resolve("trusted"))
                .set("shield.trusted.logs", logs)
                .build()));
  }

  private Options on(ShieldEnv env) {
    return env.applyTo(plainOptions("", "enable_blob_files=true disable_auto_compactions=true"));
  }

  private Path trusted(String name) {
    return Path.of(path("trusted"), path(name));
  }

  private int countIn(ShieldEnv env) throws RocksDBException {
    try (RocksDB db = open(on(env))) {
      return Records.count(db);
    }
  }

  @Test
  void logsManifestsAndCurrentLieOnTheVolumeAndOnlyLogsThereMayBePlain() throws Exception {
    fill(on(twin("plain")), 3000);

    assertThat(trusted("db/CURRENT")).exists();
    assertThat(StoredFiles.under(folder.resolve("db")))
        .noneMatch(file -> file.getFileName().toString().matches("CURRENT|MANIFEST.*|.*\\.log"));
    assertThat(files(".sst")).isNotEmpty().allMatch(file -> file.startsWith(path("db")));
    assertThat(StoredFiles.plaintext(folder))
        .containsExactly(StoredFiles.first(trusted("db"), ".log"));
    assertThat(StoredFiles.first(trusted("db"), ".log"))
        .content(ISO_8859_1)
        .contains(Records.MARKER);
  }

  @Test
  void theChoiceOfPlainLogsCanChangeAndBackupsStayEncrypted() throws Exception {
    int records = 0;
    for (String logs : List.of("encrypt", "plain", "plain", "encrypt", "plain")) {
      ShieldEnv env = twin(logs);
      try (RocksDB db = open(on(env).setAvoidFlushDuringRecovery(true))) {
        assertThat(Records.count(db)).isEqualTo(records);
        Records.put(db, records, records + 10);
        records += 10;
        Path backups = Files.createDirectories(folder.resolve("backups"));
        own(env.openBackupEngine(own(new BackupEngineOptions(backups.toString()))))
            .createNewBackup(db, false);
        assertThat(StoredFiles.named(backups.resolve("private/" + records / 10), ".log"))
            .isNotEmpty();
        assertThat(StoredFiles.plaintext(backups)).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".sst", ".blob"})
  void aFileFromAnotherDatabaseIsRefused(String kind) throws Exception {
    ShieldEnv env = twin("encrypt");
    fill(on(env), 20);
    try (RocksDB other = open(on(env), "other")) {
      Records.put(other, 0, 10);
      flush(other);
    }
    Path file = StoredFiles.first(folder.resolve("db"), kind);
    Files.copy(
        folder.resolve("other").resolve(file.getFileName()),
        file,
        StandardCopyOption.REPLACE_EXISTING);

    assertFails(Reason.ROLLBACK, () -> env.anchorOf(path("db")).status());
    assertFails(
        Reason.ROLLBACK, () -> Records.count(own(RocksDB.openReadOnly(on(env), path("db")))));
    assertFails(Reason.ROLLBACK, () -> countIn(env));
  }

  @Test
  void theUntrustedFolderCanNeitherGoBackNorAddALog() throws Exception {
    ShieldEnv env = twin("plain");
    fill(on(env), 20);
    Path old = StoredFiles.copy(folder.resolve("db"), folder.resolve("old"));
    try (RocksDB stock = open(plainOptions(), "stock")) {
      Records.put(stock, 100, 200);
    }
    for (String name : List.of(".log", "CURRENT", "MANIFEST")) {
      Path planted = StoredFiles.first(folder.resolve("stock"), name);
      Files.copy(
          planted,
          folder
              .resolve("db")
              .resolve(name.equals(".log") ? Path.of("000999.log") : planted.getFileName()));
    }
    assertThat(countIn(env)).isEqualTo(20);

    deleteTree(folder.resolve("db"));
    assertFails(Reason.ROLLBACK, () -> countIn(env));
    deleteTree(folder.resolve("db"));
    StoredFiles.copy(old, folder.resolve("db"));
    assertThatThrownBy(() -> countIn(env)).hasMessageMatching(".*SHIELD\\[(rollback|conflict)].*");
  }

  @Test
  void aLostVolumeIsNotTakenForANewDatabase() throws Exception {
    fill(on(twin("encrypt")), 20);
    deleteTree(folder.resolve("trusted"));

    assertFails(Reason.CONFLICT, () -> countIn(twin("encrypt")))
        .hasMessageContaining("shield.trusted.dir");
    assertFails(Reason.CONFLICT, () -> countIn(shield));
    assertThat(files(".sst")).isNotEmpty();
  }

  @Test
  void anExistingDatabaseIsMovedAndAccepted() throws Exception {
    fill(on(shield), 3000);
    ShieldEnv env = twin("encrypt");
    assertFails(Reason.CONFLICT, () -> countIn(env)).hasMessageContaining(trusted("db").toString());

    Files.createDirectories(trusted("db"));
    for (Path file : StoredFiles.under(folder.resolve("db"))) {
      if (file.getFileName().toString().matches("CURRENT|IDENTITY|MANIFEST.*|.*\\.log")) {
        Files.move(file, trusted("db").resolve(file.getFileName()));
      }
    }
    env.anchorOf(path("db")).accept("Moved");

    assertThat(countIn(env)).isEqualTo(3000);
    assertThat(folder.resolve("trusted/audit.log")).content().contains("Moved");
    RocksDB.destroyDB(path("db"), on(env));
    assertThat(countIn(env)).isZero();
  }
}
