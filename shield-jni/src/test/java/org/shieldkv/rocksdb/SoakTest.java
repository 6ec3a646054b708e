package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.TestMode.quickOrLong;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.Checkpoint;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.Keyring;
import org.shieldkv.testing.ChildJvm;

/** A process that opens, closes, checkpoints and rotates for a long time does not grow. */
@Tag("slow")
class SoakTest {
  private record Use(long memoryKib, long threads, long descriptors, long diskKib) {
    static Use now(Path folder) throws Exception {
      System.gc();
      ManagementFactory.getPlatformMBeanServer()
          .invoke(
              new ObjectName("com.sun.management:type=DiagnosticCommand"),
              "systemTrimNativeHeap",
              null,
              null);
      try (Stream<Path> files = Files.walk(folder)) {
        return new Use(
            status("RssAnon"),
            status("Threads"),
            Objects.requireNonNull(new File("/proc/self/fd").list()).length,
            files.mapToLong(file -> file.toFile().length()).sum() >> 10);
      }
    }

    private static long status(String name) throws IOException {
      return Long.parseLong(
          Files.readString(Path.of("/proc/self/status"))
              .replaceFirst("(?s).*" + name + ":\\s*(\\d+).*", "$1"));
    }
  }

  /** Takes a folder, and for how many seconds to run. */
  public static final class Application {
    private static final int RECORDS = 500;

    private static void cycle(ShieldSettings settings, Path folder, int number) throws Exception {
      String path = folder.resolve("db").toString();
      Path copy = folder.resolve("checkpoint");
      try (ShieldEnv shield = ShieldEnv.open(settings);
          Options options =
              shield.applyTo(new Options().setCreateIfMissing(true).setKeepLogFileNum(2), "db");
          Options ofCopy = shield.applyTo(new Options(), "copy-" + number);
          RocksDB db = RocksDB.open(options, path);
          RocksDB secondary =
              RocksDB.openAsSecondary(options, path, folder.resolve("secondary").toString());
          Checkpoint checkpoint = Checkpoint.create(db)) {
        Records.put(db, 0, RECORDS);
        checkpoint.createCheckpoint(copy.toString());
        db.compactRange();
        secondary.tryCatchUpWithPrimary();
        assertThat(Records.count(secondary)).isEqualTo(RECORDS);
        RocksDB.destroyDB(copy.toString(), ofCopy);
      }
      // Stock RocksDB never deletes a secondary's old info logs, whatever keep_log_file_num says.
      for (File log : Objects.requireNonNull(folder.resolve("secondary").toFile().listFiles())) {
        if (log.getName().startsWith("LOG.old.")) {
          Files.delete(log.toPath());
        }
      }
    }

    private static void rotate(ShieldSettings settings, Path folder) {
      try (Keyring keyring = Keyring.open(settings)) {
        keyring.rotate();
      }
      try (Maintenance maintenance = Maintenance.open(settings)) {
        maintenance.rekey(
            List.of(Location.of(folder.resolve("db"))), Selection.outdated(), Progress.NONE);
      }
    }

    public static void main(String[] arguments) throws Exception {
      Path folder = Files.createDirectory(Path.of(arguments[0]));
      long third = Duration.ofSeconds(Long.parseLong(arguments[1])).toNanos() / 3;
      ShieldSettings settings =
          SampleDatabase.keyring(folder.resolve("keyring")).toBuilder()
              .anchor(Files.createDirectory(folder.resolve("anchor")).toString())
              .build();
      Use[] uses = new Use[3];
      int cycles = 0;
      for (int part = 0; part < uses.length; part++) {
        for (long end = System.nanoTime() + third; System.nanoTime() < end; cycles++) {
          cycle(settings, folder, cycles);
          if (cycles % 50 == 0) {
            rotate(settings, folder);
          }
          Thread.sleep(100);
        }
        uses[part] = Use.now(folder);
        System.out.println("After " + cycles + " cycles: " + uses[part]);
      }
      // The JIT still compiles, and each cycle leaves the stubs of two Envs.
      assertThat(uses[2].memoryKib - uses[0].memoryKib).isLessThan(4096 + cycles);
      assertThat(uses[2].threads).isLessThanOrEqualTo(uses[0].threads + 3);
      assertThat(uses[2].descriptors).isLessThanOrEqualTo(uses[0].descriptors);
      assertThat(uses[2].diskKib).isLessThan(uses[0].diskKib + 256);
    }

    private Application() {}
  }

  @Test
  void memoryThreadsDescriptorsAndDiskStayFlat(@TempDir Path scratch) throws Exception {
    ChildJvm jvm =
        new ChildJvm().in(scratch).flag("-Xms64m").flag("-Xmx64m").flag("-XX:+AlwaysPreTouch");

    String printed =
        jvm.run(0, Application.class.getName(), scratch.resolve("data"), quickOrLong(45, 1800));

    assertThat(printed).hasLineCount(3);
    System.out.print(printed);
  }
}
