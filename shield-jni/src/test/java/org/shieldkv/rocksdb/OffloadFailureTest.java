package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.shieldkv.rocksdb.internal.offload.JobFuzzTarget.withChecksum;
import static org.shieldkv.testing.TestMode.quickOrLong;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.DbPath;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

class OffloadFailureTest extends OffloadTestCase {
  @Test
  void aFailedAttemptIsCleanedUpAndRepeated() throws Exception {
    List<Path> outputs = new CopyOnWriteArrayList<>();
    RocksDB db =
        withTwoTables(
            job -> {
              outputs.add(Path.of(job.locations().get(2)));
              Optional<byte[]> result = work(job);
              if (outputs.size() == 1) {
                throw new IOException("the reply was lost");
              }
              return result;
            });

    compactLevelZero(db, 1);

    assertCounts(1, 0, 1);
    assertThat(outputs).hasSize(2).doesNotHaveDuplicates().noneMatch(Files::exists);
    assertThat(Records.count(db)).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "garbage",
        "cut",
        "stale",
        "missing",
        "shortened",
        "spoiled",
        "escaping",
        "proximal",
        "keyless",
        "null"
      })
  void aBadResultEndsInALocalCompaction(String fault) throws Exception {
    AtomicReference<byte[]> earlier = new AtomicReference<>(new byte[0]);
    RocksDB db =
        withTwoTables(
            job -> {
              byte[] result = work(job).orElseThrow();
              Path output = StoredFiles.first(Path.of(job.locations().get(2)), ".sst");
              switch (fault) {
                case "garbage" -> new Random(1).nextBytes(result);
                case "cut" -> result = Arrays.copyOf(result, result.length - 1);
                case "stale" -> result = earlier.getAndSet(result);
                case "missing" -> Files.delete(output);
                case "shortened" -> StoredFiles.cut(output, Files.size(output) - 1);
                case "spoiled" -> StoredFiles.flip(output, Files.size(output) - 1);
                case "escaping" -> result = edited(result, "file_name=.{6}", "file_name=2E2E2F");
                case "proximal" ->
                    result =
                        edited(
                            result,
                            "is_proximal_level_output=false;",
                            "is_proximal_level_output=00001;");
                case "keyless" ->
                    result = edited(result, "largest_internal_key", "largest_internal_kez");
                default -> {
                  return null;
                }
              }
              return Optional.of(result);
            });

    compactLevelZero(db, 1);

    assertCounts(0, 1, 3);
    assertThat(Records.count(db)).isEqualTo(200);
    assertThat(folder.resolve("db/OFFLOAD")).isEmptyDirectory();
  }

  /** The replacement has the same length. */
  private static byte[] edited(byte[] envelope, String pattern, String replacement) {
    return withChecksum(
        new String(envelope, ISO_8859_1).replaceFirst(pattern, replacement).getBytes(ISO_8859_1));
  }

  @Test
  void aSlowWorkerIsGivenUpOnAndCanWriteNothingLater() throws Exception {
    ShieldEnv impatient =
        own(ShieldEnv.open(SETTINGS.toBuilder().set("shield.compaction.timeout", "1s").build()));
    AtomicReference<CompactionJob> first = new AtomicReference<>();
    CompactionService service =
        job -> {
          if (first.compareAndSet(null, job)) {
            new CountDownLatch(1).await();
          }
          return Optional.empty();
        };
    RocksDB db =
        withTwoTables(
            open(impatient.offload(impatient.applyTo(plainOptions("", MANUAL)), service)));
    db.disableFileDeletions();

    compactLevelZero(db, 1);

    assertThat(impatient.statistics().offloadFailures()).isOne();
    assertFails(Reason.IO, () -> work(first.get())).hasMessageContaining("No such file");
    assertThat(folder.resolve("db/OFFLOAD")).isEmptyDirectory();
  }

  @Test
  void closingInterruptsTheServiceAndOpeningRemovesLeftovers() throws Exception {
    CountDownLatch offered = new CountDownLatch(1);
    CompletableFuture<Throwable> ending = new CompletableFuture<>();
    Options options =
        shield.offload(
            options("", "level0_file_num_compaction_trigger=2"),
            job -> {
              offered.countDown();
              ending.complete(catchThrowable(() -> new CountDownLatch(1).await()));
              return Optional.empty();
            });
    RocksDB db = withTwoTables(open(options));
    offered.await();

    db.closeE();

    assertThat(ending.get()).isInstanceOf(InterruptedException.class);
    Files.write(
        Files.createDirectories(folder.resolve("db/OFFLOAD/" + "ab".repeat(16)))
            .resolve("000099.sst"),
        new byte[9]);
    assertThat(Records.count(open(options()))).isEqualTo(200);
    assertThat(folder.resolve("db/OFFLOAD")).doesNotExist();
  }

  @Test
  void aJobRunsOnceInItsStoreUnlessItIsCancelled() throws Exception {
    List<Throwable> refusals = new CopyOnWriteArrayList<>();
    ShieldEnv otherStore = own(ShieldEnv.open(SETTINGS.toBuilder().store("other").build()));
    RocksDB db =
        withTwoTables(
            job -> {
              CompactionJob cancelled = CompactionJob.fromBytes(job.toBytes());
              cancelled.cancel();
              refusals.add(catchThrowable(() -> shield.compact(cancelled)));
              refusals.add(catchThrowable(() -> otherStore.compact(job)));
              Optional<byte[]> result = work(job);
              refusals.add(catchThrowable(() -> work(job)));
              return result;
            });

    compactLevelZero(db, 1);

    assertThat(refusals).hasSize(3).allMatch(ShieldException.class::isInstance);
    assertCounts(1, 0, 0);
    assertThat(Records.count(db)).isEqualTo(200);
  }

  @Test
  void otherPathsAreRefused() {
    Options options =
        shield
            .offload(options(), this::work)
            .setDbPaths(List.of(new DbPath(folder.resolve("tables"), 1 << 20)));

    assertFails(Reason.UNSUPPORTED, () -> open(options)).hasMessageContaining("db_paths");
  }

  @Test
  void noChangeToAJobCrashesAWorker() throws Exception {
    AtomicReference<CompactionJob> captured = new AtomicReference<>();
    RocksDB db =
        withTwoTables(
            job -> {
              captured.set(job);
              return Optional.empty();
            });
    compactLevelZero(db, 6);
    db.disableFileDeletions();
    compactLevelZero(withTwoTables(db), 3);
    byte[] job = captured.get().toBytes();
    Path output = Path.of(captured.get().locations().get(2));
    Random random = new Random(6);
    int refused = 0;
    int rounds = quickOrLong(400, 40_000);

    for (int round = 0; round < rounds; round++) {
      byte[] changed = job.clone();
      // RocksDB's request is at the start, and the tables are at the end.
      int at =
          random.nextInt(3) == 0
              ? random.nextInt(job.length)
              : Math.floorMod(random.nextInt(1400) - 900, job.length);
      changed[at] =
          (byte)
              (random.nextBoolean()
                  ? '0' + random.nextInt(10)
                  : changed[at] ^ 1 << random.nextInt(8));
      Files.createDirectories(output);
      try {
        shield.compact(CompactionJob.fromBytes(withChecksum(changed)));
      } catch (ShieldException e) {
        refused++;
      }
      deleteTree(output);
    }

    assertThat(refused).isBetween(rounds / 10, rounds - rounds / 20);
  }

  @Test
  void noWorkerIsLentTheKeyOfATableThatWasPutInAnInputsPlace() throws Exception {
    List<CompactionJob> jobs = new CopyOnWriteArrayList<>();
    List<RocksDB> databases = new ArrayList<>();
    for (String name : List.of("db", "other")) {
      Options options = options("", "disable_auto_compactions=true");
      RocksDB db =
          open(
              shield.offload(
                  options,
                  job -> {
                    jobs.add(job);
                    return Optional.of(shield.compact(job));
                  }),
              name);
      for (int table = 0; table < 2; table++) {
        Records.put(db, 0, 10);
        flush(db);
      }
      databases.add(db);
    }
    Files.copy(
        StoredFiles.first(folder.resolve("other"), ".sst"),
        StoredFiles.first(folder.resolve("db"), ".sst"),
        REPLACE_EXISTING);

    // It stays local, and reads the table that RocksDB holds open.
    databases.get(0).compactRange();
    assertThat(jobs).isEmpty();
    databases.get(1).compactRange();
    assertThat(jobs).hasSize(1);
  }
}
