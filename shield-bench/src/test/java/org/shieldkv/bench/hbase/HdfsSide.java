package org.shieldkv.bench.hbase;

import java.io.File;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HConstants;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.hbase.Cluster;
import org.shieldkv.testing.ChildJvm;

/** The process of a contender's NameNode and DataNode. It lasts until its input ends. */
final class HdfsSide {
  /** For every timeout, since a contender is stopped while the others work. */
  static final int HOUR_MILLIS = 3_600_000;

  private HdfsSide() {}

  /** Prints where it has put the configuration for {@link HBaseSide}. */
  public static void main(String[] arguments) throws Exception {
    ChildJvm.haltOnFailure();
    HBaseContender contender = HBaseContender.named(arguments[0]);
    File folder = new File(arguments[1]);
    Configuration storage = new Configuration();
    storage.setInt("dfs.namenode.heartbeat.recheck-interval", HOUR_MILLIS);
    storage.setInt("dfs.namenode.stale.datanode.interval", HOUR_MILLIS);
    storage.setInt("dfs.client.socket-timeout", HOUR_MILLIS);
    storage.setInt("dfs.datanode.socket.write.timeout", HOUR_MILLIS);
    storage.setInt("dfs.datanode.socket.reuse.keepalive", HOUR_MILLIS);
    storage.setInt("dfs.client.socketcache.expiryMsec", HOUR_MILLIS);
    if (contender == HBaseContender.HDFS_ZONE) {
      storage.set("hadoop.security.key.provider.path", "jceks://file" + folder + "/zone.jceks");
    }
    Hdfs hdfs = new Hdfs(folder, 1, storage);
    if (contender == HBaseContender.HDFS_ZONE) {
      KeyProvider keys = hdfs.cluster.getNamesystem().getProvider();
      keys.createKey("zone", new KeyProvider.Options(storage).setBitLength(256));
      keys.flush();
      hdfs.fs.mkdirs(new Path("/hbase"));
      hdfs.fs.createEncryptionZone(new Path("/hbase"), "zone");
    }
    Configuration site = Cluster.site(hdfs);
    if (!contender.usesShield()) {
      site.set(HConstants.HBASE_DIR, hdfs.uri("hdfs") + "/hbase");
    }
    System.out.println("site " + Cluster.writeSite(site, folder));
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(0);
  }
}
