package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.shieldkv.testing.Waiting.await;

import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.testing.ChildJvm;

/**
 * Files that are truncated while they are mapped, in a JVM that checks JNI and its own handlers.
 */
class TruncatedMappingTest {
  /** Takes a folder on a file system where logs are mapped. */
  public static final class Application {
    private static void truncateAll(Path folder, String glob) throws Exception {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
        for (Path file : files) {
          Files.write(file, new byte[0]);
        }
      }
    }

    private static int writeUntilTheLogIsLost(RocksDB db, Path folder) throws Exception {
      for (int next = 0; ; next++) {
        int number = next;
        Throwable failure = catchThrowable(() -> Records.put(db, number, number + 1));
        if (failure != null) {
          assertThat(failure).hasMessageContaining("it was truncated");
          return next;
        }
        if (next % 10_000 == 9_999) {
          truncateAll(folder, "*.log");
        }
      }
    }

    private static void touchAMappingOfTheJvm(Path folder) throws Exception {
      Path file = Files.write(folder.resolve("own"), new byte[1 << 20]);
      try (FileChannel channel = FileChannel.open(file)) {
        MappedByteBuffer bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, 1 << 20);
        truncateAll(folder, "own");
        assertThatThrownBy(
                () -> {
                  // The JVM throws a little later.
                  for (int i = 0; i < 1000; i++) {
                    Thread.sleep(1 + bytes.get(500_000));
                  }
                })
            .isInstanceOf(InternalError.class);
      }
    }

    public static void main(String[] arguments) throws Exception {
      Path folder = Path.of(arguments[0]);
      try (ShieldEnv shield = ShieldEnv.open(DatabaseTestCase.SETTINGS);
          Options options =
              shield.applyTo(
                  new Options()
                      .setCreateIfMissing(true)
                      .setAllowMmapReads(true)
                      .setTableFormatConfig(new BlockBasedTableConfig().setNoBlockCache(true)));
          FlushOptions wait = new FlushOptions()) {
        int records;
        try (RocksDB db = RocksDB.open(options, folder.toString())) {
          records = writeUntilTheLogIsLost(db, folder);
          await(() -> catchThrowable(() -> Records.put(db, records, records + 1)) == null);
          db.flush(wait);
        }
        try (RocksDB db = RocksDB.open(options, folder.toString())) {
          assertThat(Records.count(db)).isEqualTo(records + 1);
        }
        try (RocksDB db = RocksDB.open(options, folder.toString())) {
          truncateAll(folder, "*.sst");
          DatabaseTestCase.assertFails(Reason.DAMAGED, () -> db.get(Records.key(records / 2)));
        }
      }
      touchAMappingOfTheJvm(folder);
      System.out.println("survived");
    }

    private Application() {}
  }

  @Test
  void itIsAnErrorThatCostsNoWriteAndTheJvmKeepsItsOwnSignals(@TempDir Path scratch)
      throws Exception {
    Path memory = scratch.resolve("memory");
    ChildJvm jvm = new ChildJvm().in(scratch).withTmpfs(memory, "size=500m").flag("-Xcheck:jni");

    assertThat(jvm.run(0, Application.class.getName(), memory))
        .contains("survived")
        .doesNotContain("WARNING", "FATAL");
  }
}
