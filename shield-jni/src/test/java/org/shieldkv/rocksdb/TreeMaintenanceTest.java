package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.EnvOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.SstFileWriter;
import org.shieldkv.ShieldException.Reason;

/** Maintenance of a folder with several databases and loose files below it. */
class TreeMaintenanceTest extends DatabaseTestCase {
  private final Maintenance maintenance = own(Maintenance.open(SETTINGS));

  private void create(Options options, String name) throws Exception {
    Files.createDirectories(folder.resolve(name));
    try (RocksDB db = RocksDB.open(options, path(name))) {
      Records.put(db, 0, 100);
      flush(db);
      Records.put(db, 100, 110);
    }
  }

  private Path writeTable(Options options, String name) throws Exception {
    try (SstFileWriter table = new SstFileWriter(own(new EnvOptions()), options)) {
      table.open(path(name));
      table.put(Records.key(0), Records.value(0));
      table.finish();
    }
    return folder.resolve(name);
  }

  private Report verifyAll() {
    return maintenance.verify(Location.of(folder), Progress.NONE);
  }

  @Test
  void everyDatabaseIsEncryptedAndOtherFilesAreLeftAsTheyAre() throws Exception {
    for (int task = 0; task < 10; task++) {
      create(plainOptions(), "app/0_" + task + "/rocksdb/counts");
    }
    Path offsets = Files.writeString(folder.resolve("app/0_3/.checkpoint"), "0\n1\ncounts 3 110\n");
    assertThat(verifyAll().problems())
        .extracting(Report.Finding::reason)
        .contains(Reason.PLAINTEXT);

    assertThat(maintenance.encrypt(Location.of(folder), Progress.NONE).isComplete()).isTrue();

    assertThat(verifyAll().problems()).isEmpty();
    assertThat(offsets).hasContent("0\n1\ncounts 3 110\n");
    for (int task = 0; task < 10; task++) {
      assertThat(count(options(), "app/0_" + task + "/rocksdb/counts")).isEqualTo(110);
    }
  }

  @Test
  void aDatabaseThatFailsDoesNotHideTheNext() throws Exception {
    for (String name : List.of("a", "b", "c")) {
      create(options(), name);
    }
    Files.delete(folder.resolve("a/CURRENT"));
    Path table = files(".sst").get(2);
    Files.write(table, new byte[] {1}, StandardOpenOption.APPEND);

    assertThat(verifyAll().problems())
        .allMatch(problem -> problem.reason() == Reason.DAMAGED)
        .extracting(Report.Finding::file)
        .containsOnly(folder.resolve("a"), table);
  }

  @Test
  void aFolderWithNothingLeftButItsTablesFails() throws Exception {
    create(options(), "db");
    for (Path file : files()) {
      if (!file.toString().endsWith(".sst")) {
        Files.delete(file);
      }
    }

    assertThat(verify(SETTINGS, "db").problems())
        .extracting(Report.Finding::reason)
        .containsExactly(Reason.DAMAGED);
  }

  @Test
  void logsInAnotherFolderAndBackupsCountAsTheirOwners() throws Exception {
    Options options = options().setWalDir(path("wal"));
    create(options, "db");
    Files.createDirectory(folder.resolve("backups"));
    try (RocksDB db = open(options);
        BackupEngine backups =
            shield.openBackupEngine(own(new BackupEngineOptions(path("backups"))))) {
      backups.createNewBackup(db, true);
    }

    assertThat(verifyAll())
        .returns(List.of(), Report::problems)
        .returns(files().size(), Report::files);
  }

  @Test
  void looseFilesAreCheckedAndRekeyedButNeverVouchedFor() throws Exception {
    Path encrypted = writeTable(options(), "new.sst");
    byte[] before = Files.readAllBytes(encrypted);
    byte[] content = decrypt(encrypted);
    Files.createSymbolicLink(folder.resolve("loop"), folder);

    assertThat(verifyAll()).returns(true, Report::isComplete).returns(1, Report::files);
    maintenance.rekey(
        List.of(Location.of(folder)), Selection.olderThan(Duration.ZERO), Progress.NONE);
    assertThat(Files.readAllBytes(encrypted)).isNotEqualTo(before);
    assertThat(decrypt(encrypted)).isEqualTo(content);

    Path plain = writeTable(plainOptions(), "plain.sst");
    assertThat(maintenance.encrypt(Location.of(folder), Progress.NONE).problems())
        .extracting(Report.Finding::file)
        .containsExactly(plain);
    assertThat(verifyAll().problems())
        .extracting(Report.Finding::reason)
        .containsExactly(Reason.PLAINTEXT);
  }

  @Test
  void oneFileOfADatabaseIsNotRekeyedByItself() throws Exception {
    create(options(), "db");

    Report report =
        maintenance.rekey(
            List.of(Location.of(folder.resolve("db/CURRENT"))),
            Selection.olderThan(Duration.ZERO),
            Progress.NONE);

    assertThat(report.problems())
        .extracting(Report.Finding::reason)
        .containsExactly(Reason.CONFLICT);
  }

  @Test
  void aFileThatAnotherProgramMayPinIsNotRekeyedInPassing() throws Exception {
    Path table = writeTable(options(), "new.sst");
    Path checkpoint = Files.copy(table, folder.resolve("000001-000002.checkpoint"));
    Path unknown = Files.move(table, folder.resolve("app-info"));
    Map<Path, String> before = snapshot();
    Selection all = Selection.olderThan(Duration.ZERO);

    Report report =
        maintenance.rekey(
            List.of(Location.of(folder), Location.of(checkpoint)), all, Progress.NONE);

    assertThat(report.problems()).extracting(Report.Finding::file).containsExactly(checkpoint);
    assertThat(report.remaining()).containsExactly(unknown);
    assertThat(snapshot()).isEqualTo(before);
    assertThat(maintenance.rekey(List.of(Location.of(unknown)), all, Progress.NONE).files())
        .isOne();
  }

  @Test
  void aLooseFileThatIsEmptiedOrLosesItsMagicFails() throws Exception {
    byte[] bytes = Files.readAllBytes(writeTable(options(), "new.sst"));
    bytes[1] ^= 1;
    Path changed = Files.write(folder.resolve("app-info"), bytes);
    Path emptied = Files.write(folder.resolve("other.sst"), new byte[0]);

    assertThat(verifyAll().problems())
        .extracting(Report.Finding::file)
        .containsOnly(changed, emptied);
  }

  @Test
  void aKeyIsNotGivenUpWhileALinkOrOrphanedTablesMayHideItsFiles() throws Exception {
    create(options(), "tree/a");
    create(options(), "elsewhere");
    Selection leaked = Selection.leakedKey("0".repeat(32));
    List<Location> tree = List.of(Location.of(folder.resolve("tree")));
    assertThat(maintenance.rekey(tree, leaked, Progress.NONE).isComplete()).isTrue();

    Path link = Files.createSymbolicLink(folder.resolve("tree/b"), folder.resolve("elsewhere"));
    assertFails(Reason.CONFLICT, () -> maintenance.rekey(tree, leaked, Progress.NONE));

    Files.delete(link);
    Files.copy(files(".sst").get(0), Files.createDirectory(link).resolve("000009.sst"));
    assertFails(Reason.DAMAGED, () -> maintenance.rekey(tree, leaked, Progress.NONE));
  }

  @Test
  void thePlainIndexOfAGuardedStoreIsNotEncryptedInPassing() throws Exception {
    create(plainOptions(), "server/db/index");

    assertThat(maintenance.encrypt(Location.of(folder), Progress.NONE).problems()).hasSize(1);

    assertThat(count(plainOptions(), "server/db/index")).isEqualTo(110);
  }

  @Test
  void progressIsToldOnTheCallersThreadAndOnlyGrows() throws Exception {
    create(options(), "db");
    Thread caller = Thread.currentThread();
    List<Long> done = new ArrayList<>();

    Report report =
        maintenance.verify(
            Location.of(folder.resolve("db")),
            (file, doneBytes, totalBytes) -> {
              assertThat(Thread.currentThread()).isSameAs(caller);
              done.add(doneBytes);
            });

    assertThat(done).isSorted().endsWith(report.bytes());
  }
}
