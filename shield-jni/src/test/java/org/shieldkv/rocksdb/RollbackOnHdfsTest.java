package org.shieldkv.rocksdb;

import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.MiniHdfs;

@Tag("slow")
class RollbackOnHdfsTest extends RollbackContract {
  private static MiniHdfs hdfs;

  private final String root = "/" + UUID.randomUUID();

  @BeforeAll
  static void start(@TempDir Path cluster) throws IOException {
    hdfs = new MiniHdfs(cluster, 1);
  }

  @AfterAll
  static void stop() {
    hdfs.close();
  }

  @Override
  ShieldSettings.Builder storage() {
    return onHdfs(hdfs.confFolder(), "/");
  }

  @Override
  FileSystem disk() {
    return hdfs.fs;
  }

  @Override
  String where(String name) {
    return root + "/" + name;
  }
}
