package org.shieldkv.bench.internal.run;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** A throw-away NameNode and DataNode in this process, on loopback. */
final class LocalHdfs implements Closeable {
  private final Path folder;
  private final NameNode nameNode;
  private final DataNode dataNode;

  LocalHdfs(Path folder) throws IOException {
    this.folder = Files.createDirectory(folder);
    Configuration client = new Configuration(false);
    client.setInt("dfs.replication", 1);
    try (OutputStream out = Files.newOutputStream(folder.resolve("hdfs-site.xml"))) {
      client.writeXml(out);
    }
    Configuration servers = new HdfsConfiguration();
    servers.set("hadoop.tmp.dir", folder.toString());
    servers.set("fs.defaultFS", "hdfs://127.0.0.1:0");
    servers.set("dfs.datanode.hostname", "127.0.0.1");
    for (String port :
        List.of(
            "namenode.http-address",
            "datanode.address",
            "datanode.ipc.address",
            "datanode.http.address")) {
      servers.set("dfs." + port, "127.0.0.1:0");
    }
    DefaultMetricsSystem.setMiniClusterMode(true);
    NameNode.format(servers);
    nameNode = new NameNode(servers);
    servers.set("fs.defaultFS", uri());
    dataNode = DataNode.createDataNode(null, servers);
    while (!dataNode.isDatanodeFullyStarted()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    }
  }

  String uri() {
    return "hdfs://127.0.0.1:" + nameNode.getNameNodeAddress().getPort();
  }

  /** A folder for {@code shield.hadoop.conf}. */
  Path clientConfiguration() {
    return folder;
  }

  @Override
  public void close() {
    dataNode.shutdown();
    nameNode.stop();
  }
}
