package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.ChildJvm;

/** Hadoop file systems that are not HDFS. */
@Timeout(120)
class OtherFileSystemsTest extends DatabaseTestCase {
  /** Hadoop's own local file system, under a scheme that SHIELD does not know. */
  public static class Syncing extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("other://host/");
    }
  }

  /** Like an object store. */
  public static final class NotSyncing extends Syncing {
    @Override
    public FSDataOutputStream create(org.apache.hadoop.fs.Path path, boolean overwrite, int buffer)
        throws IOException {
      return new FSDataOutputStream(
          new BufferedOutputStream(super.create(path, overwrite, buffer)), null);
    }
  }

  private RocksDB openOn(Class<? extends FileSystem> type) throws RocksDBException {
    Configuration configuration = new Configuration();
    configuration.setClass("fs.other.impl", type, FileSystem.class);
    ShieldSettings settings =
        SETTINGS.toBuilder()
            .storage("other://host" + folder)
            .set("shield.storage.lock.timeout", "10m")
            .build();
    return own(
        RocksDB.open(
            own(ShieldOnHadoop.open(settings, configuration)).applyTo(plainOptions()), "db"));
  }

  @Test
  void oneThatSyncsHoldsADatabase() throws Exception {
    try (RocksDB db = openOn(Syncing.class)) {
      Records.put(db, 0, 1000);
      db.compactRange();
      Records.put(db, 1000, 1010);
    }
    try (RocksDB db = openOn(Syncing.class)) {
      assertThat(Records.count(db)).isEqualTo(1010);
    }

    assertAllEncrypted();
    assertThat(Records.count(open(options()))).isEqualTo(1010);
  }

  @Test
  void aWriterWithoutItsTokenGetsNoSyncAcknowledged() throws Exception {
    RocksDB db = openOn(Syncing.class);
    WriteOptions synced = own(new WriteOptions().setSync(true));
    db.put(synced, Records.key(0), Records.value(0));

    Files.move(folder.resolve("db/WRITER"), folder.resolve("taken"));

    assertFails(Reason.CONFLICT, () -> db.put(synced, Records.key(1), Records.value(1)));
  }

  @Test
  void oneThatCannotSyncIsRefused() {
    assertFails(Reason.UNSUPPORTED, () -> openOn(NotSyncing.class))
        .hasMessageContaining("cannot sync");
  }

  /** Opens a local database, and then one on HDFS. */
  public static final class WithoutHadoop {
    public static void main(String[] arguments) throws Exception {
      Options options = ShieldEnv.open(SETTINGS).applyTo(new Options().setCreateIfMissing(true));
      RocksDB.open(options, "local").close();
      System.out.println(
          catchThrowable(() -> RocksDB.open(options, "hdfs://127.0.0.1:1/db")).getMessage());
    }

    private WithoutHadoop() {}
  }

  @Test
  void onlyRemoteStorageNeedsHadoop() throws Exception {
    List<String> jars =
        ChildJvm.testClassPath().stream().filter(jar -> !jar.contains("hadoop")).toList();

    assertThat(new ChildJvm().in(folder).classPath(jars).run(0, WithoutHadoop.class.getName()))
        .contains("needs hadoop-common");
  }
}
