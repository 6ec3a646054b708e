package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.Env;
import org.rocksdb.RestoreOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException.Reason;

/** A backup or a restore that could not be relied on is refused, and changes no file. */
class BackupRefusalTest extends DatabaseTestCase {
  private final RestoreOptions restore = own(new RestoreOptions(false));

  private BackupEngineOptions backups() throws IOException {
    return own(
        new BackupEngineOptions(Files.createDirectories(folder.resolve("backup")).toString()));
  }

  /** Backs up 1000 records, and leaves "db" closed with 1100. */
  private BackupEngine backUp() throws Exception {
    BackupEngine engine = own(shield.openBackupEngine(backups()));
    try (RocksDB db = open(options())) {
      Records.put(db, 0, 1000);
      engine.createNewBackup(db, true);
      Records.put(db, 1000, 1100);
    }
    return engine;
  }

  private Path inBackup(String part) throws IOException {
    return StoredFiles.first(
        folder.resolve(part.equals(".sst") ? "backup/shared_checksum" : "backup/private/1"), part);
  }

  private void restoreLatest(BackupEngine engine) throws RocksDBException {
    engine.restoreDbFromLatestBackup(path("db"), path("db"), restore);
  }

  @Test
  void anEngineOnAnotherEnvBacksUpNothing() throws Exception {
    RocksDB db = open(options());
    Records.put(db, 0, 100);
    for (Env env : new Env[] {Env.getDefault(), own(ShieldEnv.open(SETTINGS)).env()}) {
      BackupEngine mistaken = own(BackupEngine.open(env, backups()));

      assertFails(Reason.UNSUPPORTED, () -> mistaken.createNewBackup(db));
      assertFails(Reason.UNSUPPORTED, () -> mistaken.createNewBackupWithMetadata(db, "", true));
    }
    assertThat(StoredFiles.under(folder.resolve("backup"))).isEmpty();
    assertThat(Records.count(db)).isEqualTo(100);
  }

  @Test
  void bothEnvsOfAnEngineEncryptOrNeither() {
    assertFails(
        Reason.UNSUPPORTED,
        () -> BackupEngine.open(shield.env(), backups().setBackupEnv(Env.getDefault())));
    assertFails(
        Reason.UNSUPPORTED,
        () -> BackupEngine.open(Env.getDefault(), backups().setBackupEnv(shield.env())));
  }

  @Test
  void aPlainEngineDoesNotOpenEncryptedBackups() throws Exception {
    backUp();

    assertFails(Reason.UNSUPPORTED, () -> BackupEngine.open(Env.getDefault(), backups()));
  }

  @Test
  void aPlainEngineServesStockDatabasesButReplacesNoEncryptedOne() throws Exception {
    fill(options(), 100);
    BackupEngine engine = own(BackupEngine.open(Env.getDefault(), backups()));
    try (RocksDB plain = open(plainOptions(), "plain")) {
      engine.createNewBackup(plain);
    }

    engine.restoreDbFromLatestBackup(path("plain"), path("plain"), restore);
    assertFails(Reason.UNSUPPORTED, () -> restoreLatest(engine));
    assertThat(Records.count(open(options()))).isEqualTo(100);
  }

  @ParameterizedTest
  @ValueSource(strings = {".sst", "MANIFEST"})
  void aDamagedBackupLeavesTheTargetAsItWas(String part) throws Exception {
    BackupEngine engine = backUp();
    StoredFiles.flip(inBackup(part), 1050);
    Map<Path, String> before = snapshot();

    assertFails(Reason.DAMAGED, () -> restoreLatest(engine));
    assertFails(
        Reason.DAMAGED, () -> engine.restoreDbFromBackup(1, path("db"), path("db"), restore));
    assertThat(snapshot()).isEqualTo(before);
  }

  @Test
  void soDoesOneThatLacksAFileOrDoesNotExist() throws Exception {
    BackupEngine engine = backUp();
    Files.delete(inBackup(".sst"));
    Map<Path, String> before = snapshot();

    assertThatThrownBy(() -> restoreLatest(engine)).hasMessageContainingAll("SHIELD[", ".sst");
    assertThatThrownBy(() -> engine.restoreDbFromBackup(7, path("db"), path("db"), restore))
        .hasMessageContaining("not found");
    assertThat(snapshot()).isEqualTo(before);
  }

  @Test
  void theLatestBackupIsNeverAnOlderOne() throws Exception {
    BackupEngine first = backUp();
    try (RocksDB db = open(options())) {
      first.createNewBackup(db);
    }
    Files.delete(StoredFiles.first(folder.resolve("backup/private/2"), "MANIFEST"));

    assertFails(Reason.DAMAGED, () -> restoreLatest(own(shield.openBackupEngine(backups()))));
  }

  @Test
  void aWholeBackupReplacesTheTarget() throws Exception {
    restoreLatest(backUp());

    assertThat(Records.count(open(options()))).isEqualTo(1000);
  }
}
