package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.DBOptions;
import org.rocksdb.Env;
import org.rocksdb.Options;
import org.rocksdb.RestoreOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.ChildJvm;

/** The wrappers over RocksJava's natives, under the JVM's checks and across class loaders. */
class WrappersInChildJvmTest {
  private static final String REFUSALS = "UNSUPPORTED UNSUPPORTED DAMAGED DAMAGED DAMAGED \n";

  @TempDir Path folder;

  /** Goes through each kind of wrapper, and prints the reasons of the calls that must fail. */
  public static final class Application {
    private interface Call {
      void run() throws RocksDBException;
    }

    private static void printReason(Call call) {
      try {
        call.run();
        System.out.print("none ");
      } catch (RocksDBException e) {
        System.out.print(ShieldEnv.reasonOf(e).orElseThrow() + " ");
      }
    }

    private static void damage(Path folder) throws Exception {
      Path table = StoredFiles.first(folder, ".sst");
      StoredFiles.flip(table, Files.size(table) / 3);
    }

    public static void main(String[] arguments) throws Exception {
      Path root = Files.createTempDirectory(Path.of(arguments[0]), "run");
      Path backups = Files.createDirectory(root.resolve("backups"));
      String path = root.resolve("db").toString();
      try (ShieldEnv shield = ShieldEnv.open(ShieldSettings.builder().key(new byte[32]).build());
          Options options = shield.applyTo(new Options().setCreateIfMissing(true));
          DBOptions unsafe = new DBOptions(options).setParanoidChecks(false);
          BackupEngineOptions where = new BackupEngineOptions(backups.toString());
          RestoreOptions restore = new RestoreOptions(false);
          BackupEngine engine = shield.openBackupEngine(where)) {
        try (RocksDB db = RocksDB.open(options, path)) {
          Records.put(db, 0, 2000);
          db.getUpdatesSince(1).close();
          assertThat(db.getSortedWalFiles().get(0).sizeFileBytes()).isPositive();
          assertThat(db.getLiveFiles().manifestFileSize).isPositive();
          engine.createNewBackup(db);
        }
        assertThat(RocksDB.listColumnFamilies(options, path)).hasSize(1);
        damage(backups.resolve("shared_checksum"));
        damage(Path.of(path));
        var families = List.of(new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY));
        printReason(() -> options.setEnv(Env.getDefault()));
        printReason(() -> RocksDB.openReadOnly(unsafe, path, families, new ArrayList<>()).close());
        printReason(() -> engine.restoreDbFromLatestBackup(path, path, restore));
        try (RocksDB db = RocksDB.open(options, path);
            RocksIterator rows = db.newIterator()) {
          printReason(
              () -> db.multiGetAsList(IntStream.range(0, 2000).mapToObj(Records::key).toList()));
          printReason(
              () -> {
                for (rows.seekToFirst(); rows.isValid(); ) {
                  rows.next();
                }
              });
        }
      }
      System.out.println();
    }

    private Application() {}
  }

  /** Runs the application in class loaders that each have their own SHIELD, over one RocksJava. */
  public static final class Container {
    private static URLClassLoader loader(boolean rocksJava, ClassLoader parent) throws Exception {
      List<URL> urls = new ArrayList<>();
      for (String entry : ChildJvm.testClassPath()) {
        if (entry.contains("rocksdbjni") == rocksJava) {
          urls.add(Path.of(entry).toUri().toURL());
        }
      }
      return new URLClassLoader(urls.toArray(URL[]::new), parent);
    }

    private static void run(ClassLoader shared, String[] arguments) throws Exception {
      try (URLClassLoader loader = loader(false, shared)) {
        loader
            .loadClass(Application.class.getName())
            .getMethod("main", String[].class)
            .invoke(null, (Object) arguments);
      }
    }

    public static void main(String[] arguments) throws Exception {
      try (URLClassLoader shared = loader(true, ClassLoader.getPlatformClassLoader())) {
        for (int i = 0; i < 3; i++) {
          run(shared, arguments);
          System.gc();
        }
      }
    }

    private Container() {}
  }

  @Test
  void theyPassTheJvmsOwnChecksOfJni() throws Exception {
    String printed =
        new ChildJvm().in(folder).flag("-Xcheck:jni").run(0, Application.class.getName(), folder);

    assertThat(printed).isEqualTo(REFUSALS);
  }

  @Test
  void failuresArriveFromEachCopyOfShieldOverOneRocksJava() throws Exception {
    assertThat(new ChildJvm().in(folder).run(0, Container.class.getName(), folder))
        .isEqualTo(REFUSALS.repeat(3));
  }
}
