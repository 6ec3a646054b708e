package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.rocksdb.SampleDatabase.STOCK;
import static org.shieldkv.rocksdb.SampleDatabase.migrating;
import static org.shieldkv.rocksdb.SampleDatabase.populate;
import static org.shieldkv.rocksdb.SampleDatabase.read;
import static org.shieldkv.rocksdb.StoredFiles.contents;
import static org.shieldkv.rocksdb.StoredFiles.copy;
import static org.shieldkv.rocksdb.StoredFiles.first;
import static org.shieldkv.rocksdb.StoredFiles.named;
import static org.shieldkv.rocksdb.StoredFiles.plaintext;
import static org.shieldkv.rocksdb.StoredFiles.under;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.rocksdb.DbPath;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException.Reason;

class EncryptTest extends MaintenanceCase {
  @Test
  void everyFileIsEncryptedAndEveryRecordKept() throws Exception {
    Map<String, String> records = populate(db, STOCK);
    Files.copy(first(db, ".sst"), db.resolve("000003.sst.trash"));
    assertThat(plaintext(db).toString()).contains(".blob", "archive/", "LOG.old.");

    Report report = encrypt(db);

    assertComplete(report);
    assertThat(report.notes()).anyMatch(note -> note.contains("still hold the plaintext"));
    assertThat(plaintext(db)).isEmpty();
    assertThat(contents(db).values()).noneMatch(text -> text.contains(SampleDatabase.MARKER));
    assertThat(verify(db).tolerated()).isEmpty();
    assertThat(encrypt(db).files()).isZero();
    assertThat(read(db, settings)).isEqualTo(records);
  }

  @Test
  void aKillAtAnyStepLosesNothingFoolsNobodyAndIsResumed() throws Exception {
    Map<String, String> records = populate(db, STOCK);
    List<Path> images = new ArrayList<>();
    maintenance.encrypt(Location.of(db), imagesOf(db, images));
    assertThat(images).hasSizeGreaterThan(40);

    for (Path image : images) {
      for (Path leftover : named(image, ".shield-")) {
        assertThat(plaintext(image)).doesNotContain(leftover);
      }
      Path forStock = copy(image, Path.of(image + "-stock"));
      if (plaintext(image).contains(image.resolve("CURRENT"))) {
        assertThat(read(forStock, STOCK)).isEqualTo(records);
      } else {
        assertThatThrownBy(() -> read(forStock, STOCK)).isInstanceOf(RocksDBException.class);
        assertThat(read(forStock, migrating(settings))).isEqualTo(records);
      }
      assertComplete(encrypt(image));
      assertThat(named(image, ".shield-")).isEmpty();
      assertThat(read(image, settings)).isEqualTo(records);
    }
  }

  @Test
  void aCallbackThatThrowsStopsTheRunAndLeavesNothingBehind() throws Exception {
    populate(db, STOCK);
    Map<Path, String> before = besideTheManifest();
    Progress stopping =
        (file, done, total) -> {
          if (done > 0) {
            throw new IllegalStateException("stop");
          }
        };

    assertThatThrownBy(() -> maintenance.encrypt(Location.of(db), stopping)).hasMessage("stop");

    assertThat(besideTheManifest()).isEqualTo(before);
    assertComplete(encrypt(db));
  }

  /** That and CURRENT are encrypted before the first callback. */
  private Map<Path, String> besideTheManifest() throws IOException {
    Map<Path, String> files = new HashMap<>(contents(db));
    files.keySet().removeAll(List.of(db.resolve("CURRENT"), first(db, "MANIFEST")));
    return files;
  }

  @Test
  void aCopyThatDoesNotReadBackNeverReplacesTheFile() throws Exception {
    populate(db, STOCK);
    Map<Path, String> before = besideTheManifest();
    AtomicInteger calls = new AtomicInteger();
    Progress spoiling =
        (file, done, total) -> {
          try {
            if (calls.incrementAndGet() == 2) {
              StoredFiles.flip(first(db, ".shield-"), 1100);
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };

    assertRefused(Reason.IO, "read back", () -> maintenance.encrypt(Location.of(db), spoiling));

    assertThat(besideTheManifest()).isEqualTo(before);
  }

  @Test
  void modeAndOwnerAreKeptAndTheTimeMovesJustEnoughForAMirrorToNotice() throws Exception {
    populate(db, STOCK);
    Path table = first(db, ".sst");
    Files.setPosixFilePermissions(table, PosixFilePermissions.fromString("r--r-----"));
    Files.setLastModifiedTime(table, FileTime.fromMillis(1_000_000_000_000L));
    if (Files.getAttribute(table, "unix:uid").equals(0)) {
      Files.setAttribute(table, "unix:uid", 1234);
      Files.setAttribute(table, "unix:gid", 4321);
    }
    String kept = "unix:mode,uid,gid";
    Map<String, Object> before = Files.readAttributes(table, kept);

    assertComplete(encrypt(db));

    assertThat(Files.readAttributes(table, kept)).isEqualTo(before);
    assertThat(Files.getLastModifiedTime(table).toMillis()).isEqualTo(1_000_000_003_000L);
  }

  @Test
  void foreignFilesAndHardLinksAreLeftAloneAndNamed() throws Exception {
    populate(db, STOCK);
    Path notes = Files.writeString(db.resolve("notes.txt"), "mine");
    Path link = Files.createLink(dir.resolve("linked.sst"), first(db, ".sst"));

    Report report = encrypt(db);

    assertThat(plaintext(dir)).containsExactlyInAnyOrder(notes, link, dir.resolve("keyring"));
    assertThat(report.notes().toString()).contains("notes.txt", "hard links");
  }

  @Test
  void aSymbolicLinkIsReportedAndNotReplaced() throws Exception {
    populate(db, STOCK);
    Path table = first(db, ".sst");
    Files.createSymbolicLink(table, Files.move(table, dir.resolve("elsewhere")));

    assertThat(encrypt(db).problems()).extracting(Report.Finding::file).containsExactly(table);
    assertThat(table).isSymbolicLink();
  }

  @Test
  void theSavedFoldersForLogsAreFoundAndOtherDatabasesLogsAreSpared() throws Exception {
    Path logs = dir.resolve("info");
    Path wals = dir.resolve("wal: #1");
    Consumer<Options> apart = o -> o.setWalDir(wals.toString()).setDbLogDir(logs.toString());
    Map<String, String> records = populate(db, STOCK, apart);
    Path other = Files.writeString(logs.resolve("var_other_LOG"), "another database's");

    assertComplete(encrypt(db));

    assertThat(plaintext(wals)).isEmpty();
    assertThat(plaintext(logs)).containsExactly(other);
    assertThat(verify(db).files()).isEqualTo(under(db).size() + under(wals).size() + 2);
    assertThat(read(db, settings, apart)).isEqualTo(records);
  }

  @Test
  void aCopyNeverTouchesTheLogsOfItsOriginal() throws Exception {
    Path wals = dir.resolve("wals");
    populate(db, STOCK, options -> options.setWalDir(wals.toString()));
    Path copy = copy(db, dir.resolve("copy"));
    Map<Path, String> before = contents(wals);

    assertRefused(Reason.CONFLICT, "--wal-dir", () -> encrypt(copy));
    assertComplete(maintenance.encrypt(Location.of(copy).withWalFolder(copy), Progress.NONE));

    assertThat(contents(wals)).isEqualTo(before);
  }

  @Test
  void dbPathsMustBeNamedBeforeAnythingChanges() throws Exception {
    Path cold = dir.resolve("cold");
    Consumer<Options> apart = options -> options.setDbPaths(List.of(new DbPath(cold, 1L << 40)));
    Map<String, String> records = populate(db, STOCK, apart);
    Map<Path, String> before = contents(db);

    assertRefused(Reason.DAMAGED, "--folder", () -> encrypt(db));
    assertThat(contents(db)).isEqualTo(before);

    assertComplete(maintenance.encrypt(Location.of(db).withFolder(cold), Progress.NONE));
    assertThat(plaintext(cold)).isEmpty();
    assertThat(read(db, settings, apart)).isEqualTo(records);
  }

  @Test
  void aFolderThatIsNoDatabaseIsRefusedUntouched() throws Exception {
    Path file = Files.writeString(Files.createDirectory(db).resolve("2024.log"), "a diary");

    assertRefused(Reason.UNSUPPORTED, "no CURRENT", () -> encrypt(db));

    assertThat(db.toFile().list()).containsExactly("2024.log");
    assertThat(file).hasContent("a diary");
  }

  @Test
  void aFileOfPegasusIsNotTakenForPlaintext() throws Exception {
    try (Options options = new Options().setCreateIfMissing(true)) {
      RocksDB.open(options, db.toString()).close();
    }
    Path encfs = Path.of("src/test/fixtures/encfs/db/IDENTITY");
    Files.write(db.resolve("IDENTITY"), Files.readAllBytes(encfs));

    assertRefused(Reason.UNSUPPORTED, "encfs", () -> encrypt(db));

    assertThat(db.resolve("IDENTITY")).hasSameBinaryContentAs(encfs);
  }

  @Test
  void resumingWithAnotherKeyIsRefused() throws Exception {
    populate(db, STOCK);
    List<Path> images = new ArrayList<>();
    maintenance.encrypt(Location.of(db), imagesOf(db, images));
    Location halfDone = Location.of(images.get(10));

    try (Maintenance other = Maintenance.open(SampleDatabase.instanceKey(2))) {
      assertRefused(Reason.KEY, "CURRENT", () -> other.encrypt(halfDone, Progress.NONE));
    }
  }

  @Test
  void aDatabaseThatStockRocksDbHasOpenIsRefused() throws Exception {
    try (SampleDatabase running = new SampleDatabase(db, STOCK)) {
      running.write(50).flush().write(1);

      assertRefused(Reason.CONFLICT, "shield.plaintext=read", () -> encrypt(db));

      assertThat(plaintext(db)).contains(first(db, ".sst"));
    }
  }

  @Test
  void aDatabaseMigratesUnderLiveWritesAndCompactions() throws Exception {
    Map<String, String> records = new TreeMap<>();
    try (SampleDatabase old =
        new SampleDatabase(db, STOCK, o -> o.setDisableAutoCompactions(true))) {
      for (int i = 0; i < 20; i++) {
        old.write(100).flush();
      }
      records.putAll(old.written);
    }
    // Few open files, so that reads reopen the tables that were replaced.
    Consumer<Options> busy = o -> o.setMaxOpenFiles(20).setDisableAutoCompactions(true);
    try (SampleDatabase live = new SampleDatabase(db, migrating(settings), busy)) {
      AtomicBoolean done = new AtomicBoolean();
      FutureTask<Void> writer =
          new FutureTask<>(
              () -> {
                for (int round = 1; !done.get(); round++) {
                  live.write(20).flush();
                  if (round % 5 == 0) {
                    live.db.compactRange();
                  }
                }
                return null;
              });
      new Thread(writer).start();
      try {
        for (int pass = 0; pass < 3; pass++) {
          assertThat(encrypt(db).problems()).isEmpty();
        }
      } finally {
        done.set(true);
        writer.get();
      }
      records.putAll(live.written);
      assertThat(live.records()).isEqualTo(records);
    }

    assertThat(read(db, settings)).isEqualTo(records);
    assertComplete(encrypt(db));
    assertThat(plaintext(db)).isEmpty();
  }

  @Test
  void aTableThatCompactionDeletesDuringItsRewriteStaysDeleted() throws Exception {
    Map<String, String> records = populate(db, STOCK);
    Path table = first(db, ".sst");
    try (SampleDatabase live = new SampleDatabase(db, migrating(settings))) {
      AtomicInteger calls = new AtomicInteger();
      Progress compacting =
          (file, done, total) -> {
            try {
              if (file.equals(table) && calls.incrementAndGet() == 3) {
                live.db.compactRange();
              }
            } catch (RocksDBException e) {
              throw new IllegalStateException(e);
            }
          };

      assertComplete(maintenance.encrypt(Location.of(db), compacting));

      assertThat(table).doesNotExist();
      assertThat(plaintext(db)).isEmpty();
      assertThat(live.records()).isEqualTo(records);
    }
  }
}
