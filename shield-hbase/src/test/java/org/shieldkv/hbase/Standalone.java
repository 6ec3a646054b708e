package org.shieldkv.hbase;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.testing.ChildJvm;

/** A plain HBase on HDFS, for examples. It lasts until its input ends. */
public final class Standalone implements AutoCloseable {
  private final Hdfs hdfs;
  private final Cluster cluster;

  /** It puts what a client needs into {@code folder}'s {@code conf}. */
  Standalone(Path folder) throws IOException, InterruptedException {
    hdfs = new Hdfs(folder.toFile(), 1);
    Configuration site = Cluster.site(hdfs);
    site.set("hbase.rootdir", hdfs.uri("hdfs") + "/hbase");
    site.unset("hbase.coprocessor.master.classes");
    cluster = new Cluster(hdfs, site, 1);
    // Under Gramine, a client is another user.
    hdfs.fs.setPermission(new org.apache.hadoop.fs.Path("/"), FsPermission.getDirDefault());
    Path conf = Files.createDirectories(folder.resolve("conf"));
    save(
        conf.resolve("hbase-site.xml"),
        "hbase.zookeeper.quorum",
        "hbase.zookeeper.property.clientPort");
    save(
        conf.resolve("core-site.xml"),
        "fs.defaultFS",
        "dfs.client.block.write.locateFollowingBlock.initial.delay.ms",
        "dfs.client.block.write.locateFollowingBlock.retries");
  }

  public static void main(String[] arguments) throws Exception {
    ChildJvm.haltOnFailure();
    new Standalone(Path.of(arguments[0]));
    System.out.println("ready");
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(0);
  }

  @Override
  public void close() throws IOException {
    try (hdfs) {
      cluster.close();
    }
  }

  private void save(Path file, String... names) throws IOException {
    Configuration some = new Configuration(false);
    Stream.of(names).forEach(name -> some.set(name, cluster.site.get(name)));
    try (OutputStream out = Files.newOutputStream(file)) {
      some.writeXml(out);
    }
  }
}
