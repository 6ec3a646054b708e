package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.TestMode.quickOrLong;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;
import org.shieldkv.testing.ChildJvm;

/** Real JVMs that are killed, exit in the middle of things, or run out of disk. */
@Tag("extended")
class ProcessEndTest extends DatabaseTestCase {
  /** A count that a writer shares through a mapping, so that it outlives the writer. */
  private static MappedByteBuffer sharedCount(Path file) throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, Integer.BYTES);
    }
  }

  /** Writes records from a given number on until it is killed, and counts the acknowledged ones. */
  public static final class Writer {
    public static void main(String[] arguments) throws Exception {
      MappedByteBuffer acknowledged = sharedCount(Path.of(arguments[1]));
      int next = acknowledged.getInt(0);
      Random random = new Random(Long.parseLong(arguments[2]));
      int syncEvery = random.nextInt(4) == 0 ? 15_000 : Integer.MAX_VALUE;
      ShieldEnv shield =
          ShieldEnv.open(SETTINGS.toBuilder().mapsWal(random.nextInt(5) > 0).build());
      Options options =
          new Options()
              .setCreateIfMissing(true)
              .setWriteBufferSize(random.nextBoolean() ? 4 << 20 : 64 << 20)
              .setAvoidFlushDuringRecovery(random.nextBoolean());
      RocksDB db = RocksDB.open(shield.applyTo(options), arguments[0]);
      WriteOptions write = new WriteOptions();
      while (true) {
        db.put(write.setSync(next % syncEvery == 1), Records.key(next), Records.value(next));
        acknowledged.putInt(0, ++next);
      }
    }

    private Writer() {}
  }

  @Test
  void noAcknowledgedWriteIsLostToKill9(@TempDir Path scratch) throws Exception {
    Random random = new Random(9);
    int kills = quickOrLong(16, 1000);
    int whileMapped = 0;
    MappedByteBuffer acknowledged = sharedCount(scratch.resolve("count"));
    for (int kill = 0; kill < kills; kill++) {
      if (kill % 4 == 0) {
        RocksDB.destroyDB(path("db"), options());
        acknowledged.putInt(0, 0);
      }
      int goal = acknowledged.getInt(0) + 1 + random.nextInt(50_000);
      Path libraries = Files.createDirectory(scratch.resolve("run"));
      Process writer =
          new ChildJvm()
              .in(libraries)
              .command(
                  Writer.class.getName(), path("db"), scratch.resolve("count"), random.nextLong())
              .redirectOutput(scratch.resolve("output").toFile())
              .start();
      try {
        while (writer.isAlive() && acknowledged.getInt(0) < goal) {
          LockSupport.parkNanos(200_000);
        }
        assertThat(writer.isAlive()).as(Files.readString(scratch.resolve("output"))).isTrue();
        whileMapped +=
            Files.readString(Path.of("/proc/" + writer.pid() + "/maps")).contains(".log\n") ? 1 : 0;
      } finally {
        writer.destroyForcibly().waitFor();
      }
      deleteTree(libraries);

      // Read-only, so that the next writer has to recover too.
      try (RocksDB db =
          RocksDB.openReadOnly(options("", "write_buffer_size=64000000"), path("db"))) {
        assertThat(Records.count(db))
            .as("kill %d", kill)
            .isBetween(acknowledged.getInt(0), acknowledged.getInt(0) + 1);
      }
    }
    System.out.printf("Killed %d writers, %d of them with a mapped log%n", kills, whileMapped);
  }

  /** Exits while one of RocksDB's threads is inside the key source, or after one has been. */
  public static final class Quitter {
    public static void main(String[] arguments) throws Exception {
      KeySource keys = SETTINGS.openKeySource();
      Thread main = Thread.currentThread();
      CountDownLatch inBackground = new CountDownLatch(1);
      KeySource slow =
          new KeySource() {
            @Override
            public DataKey issue(String store) {
              if (!Thread.currentThread().equals(main)) {
                inBackground.countDown();
                LockSupport.parkNanos(arguments[1].equals("inside") ? Long.MAX_VALUE : 0);
              }
              return keys.issue(store);
            }

            @Override
            public DataKey resolve(String store, KeyId id) {
              return keys.resolve(store, id);
            }
          };
      ShieldEnv shield = ShieldEnv.open(ShieldSettings.builder().keySource(slow).build());
      RocksDB db =
          RocksDB.open(shield.applyTo(new Options().setCreateIfMissing(true)), arguments[0]);
      Records.put(db, 0, 100);
      db.flush(new FlushOptions().setWaitForFlush(arguments[1].equals("after")));
      inBackground.await();
      System.exit(7);
    }

    private Quitter() {}
  }

  @Test
  void exitingWithADatabaseOpenNeitherHangsNorLosesWrites(@TempDir Path scratch) throws Exception {
    for (String moment : new String[] {"inside", "after"}) {
      assertThat(new ChildJvm().in(scratch).run(7, Quitter.class.getName(), path(moment), moment))
          .isEmpty();
      assertThat(Records.count(open(options(), moment))).isEqualTo(100);
    }
  }

  /** Fills a small disk, frees it, and reopens. */
  public static final class Filler {
    public static void main(String[] arguments) throws Exception {
      Path ballast = Files.write(Path.of(arguments[0], "ballast"), new byte[20 << 20]);
      Options options = new Options().setCreateIfMissing(true).setAllowFAllocate(false);
      ShieldEnv.open(SETTINGS).applyTo(options);
      int acknowledged = 0;
      boolean mapped = false;
      try (RocksDB db = RocksDB.open(options, arguments[0] + "/db")) {
        for (; ; acknowledged++) {
          db.put(Records.key(acknowledged), Records.value(acknowledged));
          mapped |=
              acknowledged % 1000 == 0
                  && Files.readString(Path.of("/proc/self/maps")).contains(".log\n");
        }
      } catch (RocksDBException e) {
        System.out.println(e.getStatus().getCodeString() + ", mapped=" + mapped);
      }
      Files.delete(ballast);
      try (RocksDB db = RocksDB.open(options, arguments[0] + "/db")) {
        System.out.println("lost " + (acknowledged - Records.count(db)));
      }
    }

    private Filler() {}
  }

  @Test
  void aDiskThatFillsUnderAMappedLogGivesAnErrorAndLosesNothing(@TempDir Path scratch)
      throws Exception {
    Path disk = folder.resolve("disk");

    assertThat(
            new ChildJvm()
                .in(scratch)
                .withTmpfs(disk, "size=26m")
                .run(0, Filler.class.getName(), disk))
        .isEqualTo("IOError(NoSpace), mapped=true\nlost 0\n");
  }
}
