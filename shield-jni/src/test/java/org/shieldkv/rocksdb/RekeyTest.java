package org.shieldkv.rocksdb;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.rocksdb.SampleDatabase.populate;
import static org.shieldkv.rocksdb.SampleDatabase.read;
import static org.shieldkv.rocksdb.StoredFiles.contents;
import static org.shieldkv.rocksdb.StoredFiles.copy;
import static org.shieldkv.rocksdb.StoredFiles.first;
import static org.shieldkv.rocksdb.StoredFiles.flip;
import static org.shieldkv.rocksdb.StoredFiles.named;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.RestoreOptions;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.keys.Keyring;

class RekeyTest extends MaintenanceCase {
  private static String keyOf(Path file) throws IOException {
    return Classification.of(file).header().orElseThrow().keyId().fingerprint();
  }

  private void retire(int version, Path... paths) {
    maintenance.retire(version, Stream.of(paths).map(Location::of).toList());
  }

  private Set<String> revoked() {
    try (Keyring keyring = Keyring.open(settings)) {
      return keyring.revoked();
    }
  }

  @Test
  void anOldVersionCanBeRetiredOnlyAfterARekey() throws Exception {
    Map<String, String> records = populate(db, settings);
    assertRefused(Reason.CONFLICT, "active", () -> retire(1, db));
    rotate();
    assertRefused(Reason.CONFLICT, "still needs master version 1", () -> retire(1, db));

    assertThat(rekey(Selection.masterVersion(2), db).files()).isZero();
    assertComplete(rekey(Selection.outdated(), db));
    retire(1, db);

    assertThat(rekey(Selection.outdated(), db).files()).isZero();
    assertThat(verify(db).tolerated()).isEmpty();
    assertThat(read(db, settings)).isEqualTo(records);
  }

  @Test
  void retiringIsRefusedWhileAFileIsMissingOrItsHeaderUnreadable() throws Exception {
    populate(db, settings);
    rotate();
    rekey(Selection.masterVersion(1), db);
    Path table = first(db, ".sst");

    flip(table, 500);
    assertRefused(Reason.DAMAGED, "header", () -> retire(1, db));
    Files.delete(table);
    assertRefused(Reason.DAMAGED, "lacks", () -> retire(1, db));
  }

  @Test
  void aKillAtAnyStepLosesNothingAndIsResumed() throws Exception {
    Map<String, String> records = populate(db, settings);
    rotate();
    List<Path> images = new ArrayList<>();
    maintenance.rekey(List.of(Location.of(db)), Selection.outdated(), imagesOf(db, images));
    assertThat(images).hasSizeGreaterThan(40);

    for (Path image : images) {
      assertComplete(verify(image));
      assertComplete(rekey(Selection.outdated(), image));
      assertThat(named(image, ".shield-")).isEmpty();
    }
    retire(1, images.toArray(Path[]::new));
    for (Path image : images) {
      assertThat(read(image, settings)).isEqualTo(records);
    }
  }

  @Test
  void aDatabaseMovesFromAnInstanceKeyToAKeyringAndAnotherCipher() throws Exception {
    ShieldSettings old = SampleDatabase.instanceKey(1);
    Map<String, String> records = populate(db, old);
    ShieldSettings both =
        old.toBuilder()
            .keyring(dir.resolve("keyring"))
            .passphrase("open sesame".toCharArray())
            .issuer(ShieldSettings.Issuer.KEYRING)
            .cipher(Cipher.CHACHA20_POLY1305)
            .build();
    List<Location> location = List.of(Location.of(db));

    try (Maintenance moving = Maintenance.open(both)) {
      try (SampleDatabase unaware = new SampleDatabase(db, old)) {
        assertRefused(
            Reason.CONFLICT,
            "could not read the new files",
            () -> moving.rekey(location, Selection.outdated(), Progress.NONE));
        assertThat(unaware.records()).isEqualTo(records);
      }
      assertComplete(moving.rekey(location, Selection.outdated(), Progress.NONE));
    }

    assertThat(Classification.of(first(db, ".sst")).header().orElseThrow().cipher())
        .isEqualTo(Cipher.CHACHA20_POLY1305);
    assertThat(read(db, settings)).isEqualTo(records);
  }

  @Test
  void rekeyingByAgeTakesOldFilesOnce() throws Exception {
    populate(db, settings);
    Path table = first(db, ".sst");
    String before = keyOf(table);
    Files.setLastModifiedTime(table, FileTime.from(Instant.now().minus(Duration.ofDays(91))));
    Selection old = Selection.olderThan(Duration.ofDays(90));

    assertThat(rekey(old, db).files()).isOne();

    assertThat(keyOf(table)).isNotEqualTo(before);
    assertThat(rekey(old, db).files()).isZero();
  }

  @Test
  void aLeakedKeyIsRevokedAfterEveryCopyIsRewritten() throws Exception {
    Map<String, String> records = populate(db, settings);
    Path shown = copy(db, dir.resolve("shown"));
    Path forgotten = copy(db, dir.resolve("forgotten"));
    String leaked = keyOf(first(db, ".sst"));

    assertThat(rekey(Selection.leakedKey(leaked), db, shown).files()).isEqualTo(2);

    assertThat(revoked()).containsExactly(leaked);
    assertThat(read(db, settings)).isEqualTo(records);
    assertThat(read(shown, settings)).isEqualTo(records);
    assertThatThrownBy(() -> read(forgotten, settings)).hasMessageContaining("revoked");
  }

  @Test
  void theKeyOfALiveManifestIsRevokedOnlyAfterAReopen() throws Exception {
    String leaked;
    try (SampleDatabase live = new SampleDatabase(db, settings)) {
      live.write(10);
      Path manifest = first(db, "MANIFEST");
      leaked = keyOf(manifest);

      assertThat(rekey(Selection.leakedKey(leaked), db).remaining()).containsExactly(manifest);
      assertThat(revoked()).isEmpty();
    }
    assertThat(read(db, settings)).hasSize(10);

    assertComplete(rekey(Selection.leakedKey(leaked), db));
    assertThat(revoked()).containsExactly(leaked);
  }

  @Test
  void anOpenDatabaseKeepsOnlyTheFilesThatItWrites() throws Exception {
    Map<String, String> records;
    try (SampleDatabase live = new SampleDatabase(db, settings)) {
      live.write(50).flush().write(50);
      rotate();

      assertThat(rekey(Selection.outdated(), db).remaining())
          .containsExactly(
              db.resolve("CURRENT"), first(db, "MANIFEST"), first(db, ".log"), db.resolve("LOG"));

      records = live.write(50).written;
    }
    assertThat(read(db, settings)).isEqualTo(records);
  }

  @Test
  void anOpenDatabaseIsRefusedIfItsDiskCouldFill() throws Exception {
    try (SampleDatabase live = new SampleDatabase(db, settings)) {
      live.write(50).flush();
      rotate();
      String key = keyOf(first(db, ".blob"));
      try (RandomAccessFile sparse = new RandomAccessFile(first(db, ".sst").toFile(), "rw")) {
        sparse.setLength(Files.getFileStore(db).getTotalSpace());
      }

      assertRefused(Reason.CONFLICT, "MiB free", () -> rekey(Selection.outdated(), db));

      assertThat(keyOf(first(db, ".blob"))).isEqualTo(key);
    }
  }

  @Test
  void thisProcessCannotOpenADatabaseUnderAnotherNameWhileItIsRekeyed() throws Exception {
    populate(db, settings);
    rotate();
    Path alias = Files.createSymbolicLink(dir.resolve("alias"), db);
    AtomicBoolean tried = new AtomicBoolean();

    maintenance.rekey(
        List.of(Location.of(db)),
        Selection.outdated(),
        (file, done, total) -> {
          if (!tried.getAndSet(true)) {
            assertThatThrownBy(() -> read(alias, settings)).hasMessageContaining("lock");
          }
        });

    assertThat(tried).isTrue();
  }

  @Test
  void damagedMovedAndPlaintextFilesAreNeverMadeToLookGenuine() throws Exception {
    populate(db, settings);
    Path table = first(db, ".sst");
    Path wal = first(db, ".log");
    List<Path> blobs = named(db, ".blob");
    flip(table, 1500);
    flip(wal, 1500);
    Files.copy(blobs.get(0), blobs.get(1), REPLACE_EXISTING);
    Path standIn = Files.writeString(db.resolve("IDENTITY"), "forged");
    Map<Path, String> before = contents(db);
    rotate();

    Report report = rekey(Selection.outdated(), db);

    assertThat(report.problems())
        .extracting(Report.Finding::file)
        .containsExactly(wal, table, blobs.get(1));
    for (Path file : List.of(wal, table, blobs.get(1), standIn)) {
      assertThat(contents(db).get(file)).isEqualTo(before.get(file));
    }
  }

  @Test
  void afterPowerLossRecoveryStillStopsAtTheGap() throws Exception {
    Path image = dir.resolve("image");
    SampleDatabase.crashWithGap(db, settings, image, false);
    Map<String, String> prefix = read(copy(image, dir.resolve("control")), settings);
    assertThat(prefix).hasSizeBetween(1, 39);
    rotate();

    assertComplete(rekey(Selection.outdated(), image));

    assertThat(read(image, settings)).isEqualTo(prefix);
  }

  @Test
  void aLogThatLostSyncedRecordsStillFailsRecovery() throws Exception {
    Path image = dir.resolve("image");
    SampleDatabase.crashWithGap(db, settings, image, true);
    rotate();

    rekey(Selection.outdated(), image);

    assertThatThrownBy(() -> read(image, settings)).hasMessageContaining("were synced");
  }

  @Test
  void backupsAreRekeyedAndRestoreAfterTheOldVersionIsGone() throws Exception {
    Path backups = Files.createDirectory(dir.resolve("backups"));
    Map<String, String> records;
    try (SampleDatabase live = new SampleDatabase(db, settings)) {
      live.write(50).flush().write(50).backUp(backups);
      records = live.written;
    }
    rotate();
    assertRefused(Reason.CONFLICT, "still needs", () -> retire(1, backups));

    assertComplete(rekey(Selection.outdated(), backups));
    retire(1, backups);

    String restored = dir.resolve("restored").toString();
    try (ShieldEnv shield = ShieldEnv.open(settings);
        BackupEngineOptions where =
            new BackupEngineOptions(backups.toString()).setBackupEnv(shield.env());
        BackupEngine engine = BackupEngine.open(shield.env(), where);
        RestoreOptions options = new RestoreOptions(false)) {
      engine.restoreDbFromLatestBackup(restored, restored, options);
    }
    assertThat(read(Path.of(restored), settings)).isEqualTo(records);
  }
}
