package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.shieldkv.rocksdb.SampleDatabase.populate;
import static org.shieldkv.rocksdb.StoredFiles.contents;
import static org.shieldkv.rocksdb.StoredFiles.first;
import static org.shieldkv.rocksdb.StoredFiles.flip;
import static org.shieldkv.rocksdb.StoredFiles.named;
import static org.shieldkv.rocksdb.StoredFiles.under;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.shieldkv.ShieldException.Reason;

class VerifyTest extends MaintenanceCase {
  @Test
  void aCleanDatabaseHasNothingToReportAndIsNotChanged() throws Exception {
    populate(db, settings);
    Map<Path, String> before = contents(db);

    Report report = verify(db);

    assertComplete(report);
    assertThat(report.tolerated()).isEmpty();
    assertThat(report.notes()).isEmpty();
    assertThat(report.files()).isEqualTo(before.size());
    assertThat(contents(db)).isEqualTo(before);
  }

  @Test
  void aFlippedByteAnywhereIsPinnedOnItsFile() throws Exception {
    populate(db, settings);
    Random random = new Random(7);
    for (Path file : under(db)) {
      for (int i = 0; i < 4; i++) {
        long position = random.nextLong(Files.size(file));
        flip(file, position);
        Report report = verify(db);
        flip(file, position);

        assertThat(Stream.concat(report.problems().stream(), report.tolerated().stream()))
            .as("%s at %s", file, position)
            .anyMatch(finding -> finding.file().equals(file));
      }
    }
  }

  @Test
  void eachBadFileAndPositionIsNamed() throws Exception {
    populate(db, settings);
    List<Path> tables = named(db, ".sst");
    Path manifest = first(db, "MANIFEST");
    flip(manifest, 1100);
    flip(tables.get(0), 1024);
    flip(tables.get(0), 3100);
    flip(tables.get(1), 20);

    assertThat(verify(db).problems())
        .extracting(Report.Finding::file, problem -> problem.position().orElseThrow())
        .containsExactly(
            tuple(manifest, 1092L),
            tuple(tables.get(0), 1024L),
            tuple(tables.get(0), 3088L),
            tuple(tables.get(1), 0L));
    assertThat(verify(tables.get(1)).problems()).hasSize(1);
    assertComplete(verify(first(db, ".blob")));
  }

  @Test
  void missingMovedAndPlaintextFilesAreProblems() throws Exception {
    populate(db, settings);
    List<Path> tables = named(db, ".sst");
    List<Path> blobs = named(db, ".blob");
    Files.move(tables.get(0), tables.get(1), REPLACE_EXISTING);
    Files.move(blobs.get(0), blobs.get(1), REPLACE_EXISTING);
    Path standIn = Files.writeString(first(db, ".log"), "forged");

    Report report = verify(db);

    assertThat(report.problems())
        .extracting(Report.Finding::file, Report.Finding::reason)
        .containsExactlyInAnyOrder(
            tuple(tables.get(0), Reason.DAMAGED),
            tuple(tables.get(1), Reason.DAMAGED),
            tuple(blobs.get(0), Reason.DAMAGED),
            tuple(blobs.get(1), Reason.DAMAGED),
            tuple(standIn, Reason.DAMAGED));
    assertThat(report.notes().toString()).contains("was created as");
  }

  @Test
  void whatACrashLeavesIsTolerated() throws Exception {
    Path image = dir.resolve("image");
    SampleDatabase.crashWithGap(db, settings, image, false);
    populate(dir.resolve("other"), settings);
    Path table = Files.copy(first(dir.resolve("other"), ".sst"), image.resolve("000099.sst"));
    StoredFiles.cut(table, 3000);
    Files.createFile(image.resolve("000100.blob"));
    Files.createFile(image.resolve("000101.dbtmp"));
    Files.createFile(image.resolve("MANIFEST-000101"));

    Report report = verify(image);

    assertComplete(report);
    assertThat(report.tolerated())
        .extracting(Report.Finding::file)
        .contains(table, first(image, ".log"));
  }

  @Test
  void aLogThatWasCutAfterASyncIsAProblem() throws Exception {
    Path image = dir.resolve("image");
    SampleDatabase.crashWithGap(db, settings, image, true);

    assertThat(verify(image).problems())
        .extracting(Report.Finding::file)
        .containsExactly(first(image, ".log"));
  }

  @Test
  void aBusyDatabaseRaisesNoAlarm() throws Exception {
    Consumer<Options> churning =
        options ->
            options
                .setWalTtlSeconds(0)
                .setWriteBufferSize(64 << 10)
                .setMaxManifestFileSize(2000)
                .setEnableBlobGarbageCollection(true);
    try (SampleDatabase live = new SampleDatabase(db, settings, churning)) {
      FutureTask<Object> writer = new FutureTask<>(() -> live.write(25_000));
      new Thread(writer).start();
      try {
        do {
          assertComplete(verify(db));
        } while (!writer.isDone());
      } finally {
        writer.get();
      }
    }
  }

  @Test
  void droppedFamiliesAndCollectedBlobFilesAreNotMissed() throws Exception {
    try (SampleDatabase live =
            new SampleDatabase(
                db, settings, o -> o.setEnableBlobGarbageCollection(true).setAtomicFlush(true));
        ColumnFamilyHandle doomed =
            live.db.createColumnFamily(new ColumnFamilyDescriptor("doomed".getBytes(UTF_8)));
        FlushOptions wait = new FlushOptions()) {
      for (int round = 0; round < 8; round++) {
        // The key goes into the manifest twice, in a record that spans blocks.
        live.db.put(doomed, new byte[40_000], new byte[1]);
        live.write(30).db.flush(wait, List.of(live.db.getDefaultColumnFamily(), doomed));
        live.db.compactRange();
      }
      live.db.dropColumnFamily(doomed);
    }

    assertComplete(verify(db));
    for (Path blob : named(db, ".blob")) {
      Files.move(blob, dir.resolve("aside"));
      assertThat(verify(db).problems()).extracting(Report.Finding::file).containsExactly(blob);
      Files.move(dir.resolve("aside"), blob);
    }
  }

  @Test
  void aBackupFolderIsCheckedFileByFile() throws Exception {
    Path backups = Files.createDirectory(dir.resolve("backups"));
    try (SampleDatabase live = new SampleDatabase(db, settings)) {
      live.write(50).flush().write(50).backUp(backups);
    }
    assertThat(verify(backups).files()).isEqualTo(under(backups).size());
    assertThat(verify(backups).tolerated()).isEmpty();
    Path table = first(backups.resolve("shared_checksum"), ".sst");

    flip(table, 2000);

    assertThat(verify(backups).problems()).extracting(Report.Finding::file).containsExactly(table);
  }

  @Test
  void aWrongKeyIsNotCalledDamage() throws Exception {
    populate(db, SampleDatabase.instanceKey(1));

    assertThat(verify(db).problems()).extracting(Report.Finding::reason).containsOnly(Reason.KEY);
  }
}
