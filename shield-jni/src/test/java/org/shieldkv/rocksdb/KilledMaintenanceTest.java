package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.TestMode.quickOrLong;

import java.io.BufferedReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.ChildJvm;

/** A real process is killed at random points of {@code encrypt} and {@code rekey}. */
class KilledMaintenanceTest extends DatabaseTestCase {
  private static final int RECORDS = 6000;

  /** It prints a line at each step, and then "done". */
  public static final class Command {
    static Report run(String command, Path db, Progress progress) {
      try (Maintenance maintenance = Maintenance.open(SETTINGS)) {
        return command.equals("encrypt")
            ? maintenance.encrypt(Location.of(db), progress)
            : maintenance.rekey(
                List.of(Location.of(db)), Selection.olderThan(Duration.ZERO), progress);
      }
    }

    public static void main(String[] arguments) {
      run(arguments[0], Path.of(arguments[1]), (file, done, total) -> System.out.println("step"));
      System.out.println("done");
    }

    private Command() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"encrypt", "rekey"})
  void noRecordIsLostAndTheNextRunFinishes(String command) throws Exception {
    Options manyFiles =
        plainOptions("", "disable_auto_compactions=true enable_blob_files=true min_blob_size=150");
    Path original = folder.resolve("original");
    try (RocksDB db =
        RocksDB.open(
            command.equals("rekey") ? shield.applyTo(manyFiles) : manyFiles, original.toString())) {
      Records.put(db, 0, RECORDS);
    }
    ShieldSettings migrating = SETTINGS.toBuilder().set("shield.plaintext", "read").build();
    Options tolerant = own(ShieldEnv.open(migrating)).applyTo(plainOptions());
    int[] steps = {0};
    Command.run(
        command,
        StoredFiles.copy(original, folder.resolve("whole")),
        (file, done, total) -> steps[0]++);
    Random random = new Random(1);
    int interrupted = 0;
    for (int round = 0; round < quickOrLong(3, 100); round++) {
      Path db = StoredFiles.copy(original, folder.resolve("db" + round));
      interrupted +=
          killAfter(1 + random.nextInt(steps[0]), random.nextInt(3_000_000), command, db) ? 1 : 0;

      try (RocksDB reader = RocksDB.openReadOnly(tolerant, db.toString())) {
        assertThat(Records.count(reader)).as("round %s", round).isEqualTo(RECORDS);
      }
      MaintenanceCase.assertComplete(Command.run(command, db, Progress.NONE));
      try (RocksDB writer = RocksDB.open(options(), db.toString())) {
        assertThat(Records.count(writer)).as("round %s", round).isEqualTo(RECORDS);
      }
    }
    System.out.printf("Killed %s runs of %s before their end%n", interrupted, command);
    assertThat(interrupted).isPositive();
  }

  /** Returns whether the run was still going on. */
  private boolean killAfter(int steps, long nanos, String command, Path db) throws Exception {
    Process child = new ChildJvm().in(folder).command(Command.class.getName(), command, db).start();
    try (BufferedReader output = child.inputReader(UTF_8)) {
      for (int step = 0; step < steps; step++) {
        assertThat(output.readLine()).isEqualTo("step");
      }
      LockSupport.parkNanos(nanos);
      child.toHandle().destroyForcibly();
      return output.lines().noneMatch("done"::equals);
    } finally {
      child.destroyForcibly().waitFor();
    }
  }
}
