package org.shieldkv.rocksdb;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.shieldkv.ShieldSettings;

/** A real HDFS on loopback, with small blocks and quick heartbeats. */
final class MiniHdfs implements AutoCloseable {
  final MiniDFSCluster cluster;
  final DistributedFileSystem fs;
  private final Path folder;

  MiniHdfs(Path folder, int dataNodes, Configuration more) throws IOException {
    this.folder = folder;
    Configuration configuration = new HdfsConfiguration();
    more.forEach(entry -> configuration.set(entry.getKey(), entry.getValue()));
    tuning().forEach(configuration::set);
    cluster =
        new MiniDFSCluster.Builder(configuration, folder.resolve("cluster").toFile())
            .numDataNodes(dataNodes)
            .build();
    cluster.waitActive();
    fs = cluster.getFileSystem();
    Configuration client = new Configuration(false);
    tuning().forEach(client::set);
    client.set("fs.defaultFS", uri());
    more.forEach(entry -> client.set(entry.getKey(), entry.getValue()));
    try (OutputStream out =
        Files.newOutputStream(Files.createDirectory(confFolder()).resolve("core-site.xml"))) {
      client.writeXml(out);
    }
  }

  MiniHdfs(Path folder, int dataNodes) throws IOException {
    this(folder, dataNodes, new Configuration(false));
  }

  static Map<String, String> tuning() {
    return Map.of(
        "dfs.blocksize", "262144",
        "dfs.namenode.fs-limits.min-block-size", "0",
        "dfs.heartbeat.interval", "1",
        "dfs.namenode.safemode.extension", "0",
        "dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "10",
        "dfs.client.block.write.locateFollowingBlock.retries", "12",
        "dfs.client.retry.window.base", "10");
  }

  String uri() {
    return "hdfs://127.0.0.1:" + cluster.getNameNodePort();
  }

  Path confFolder() {
    return folder.resolve("conf");
  }

  /** With all of RocksDB's paths under {@code root}. */
  static ShieldSettings.Builder settings(Object confFolder, String root) {
    return DatabaseTestCase.SETTINGS.toBuilder()
        .set("shield.hadoop.conf", confFolder.toString())
        .storage("hdfs://" + root)
        .set("shield.storage.lock.timeout", "2s");
  }

  static org.apache.hadoop.fs.Path at(String path) {
    return new org.apache.hadoop.fs.Path(path);
  }

  List<String> names(String path) throws IOException {
    return Stream.of(fs.listStatus(at(path))).map(status -> status.getPath().getName()).toList();
  }

  /** Whether a block, or anything else on the cluster's disks, shows {@code text}. */
  boolean shows(String text) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return StoredFiles.contents(folder.resolve("cluster")).values().stream()
            .anyMatch(content -> content.contains(text));
      } catch (IOException | UncheckedIOException deletedMeanwhile) {
        if (attempt == 20) {
          throw deletedMeanwhile;
        }
      }
    }
  }

  @Override
  public void close() {
    cluster.shutdown();
  }
}
