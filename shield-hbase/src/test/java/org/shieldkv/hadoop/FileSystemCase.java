package org.shieldkv.hadoop;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Random;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

abstract class FileSystemCase {
  static final String HFILE = "0123456789abcdef0123456789abcdef";
  static final String LOG = "server.1700000000";

  @TempDir static File temp;
  static Hdfs hdfs;
  static FileSystem fs;
  final Path folder = new Path("/" + UUID.randomUUID());
  final Random random = new Random(1);

  @BeforeAll
  static void start() throws IOException {
    Configuration small = new Configuration();
    small.setInt("dfs.blocksize", 256 << 10);
    hdfs = new Hdfs(temp, 2, small);
    fs = hdfs.shield();
  }

  @AfterAll
  static void stop() throws IOException {
    fs.close();
    hdfs.close();
  }

  static byte[] read(FileSystem from, Path file) throws IOException {
    try (InputStream in = from.open(file)) {
      return in.readAllBytes();
    }
  }

  Path path(String name) {
    return new Path(folder, name);
  }

  Path write(String name, byte[] content) throws IOException {
    try (OutputStream out = fs.create(path(name))) {
      out.write(content);
    }
    return path(name);
  }

  byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
