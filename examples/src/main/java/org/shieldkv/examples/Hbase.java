package org.shieldkv.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.Keyring;

/** A whole HBase on this machine, on {@code shield://}, with one family in the region store. */
public final class Hbase {
  private static final TableName TABLE = TableName.valueOf("orders");
  private static final TableName CLONE = TableName.valueOf("clone");
  private static final byte[] IN_HFILES = Bytes.toBytes("files");
  private static final byte[] IN_ROCKSDB = Bytes.toBytes("rocks");
  private static final String VALUE = "two tickets to Lisbon";
  private static final int ROWS = 1000;

  private Hbase() {}

  /** Takes an empty folder to work in. */
  public static void main(String[] args) {
    try {
      run(Path.of(args[0]));
      System.exit(0);
    } catch (Exception e) {
      // HBase's threads would keep a failed run alive.
      System.err.println("failed: " + e);
      System.exit(1);
    }
  }

  private static void run(Path folder) throws Exception {
    Path passphrase = Files.writeString(folder.resolve("passphrase"), UUID.randomUUID().toString());
    Path keyring = folder.resolve("keyring");
    // Like "shield keys init".
    Keyring.create(ShieldSettings.builder().keyring(keyring).passphraseFile(passphrase).build())
        .close();

    Configuration site = onLoopback(folder);
    MiniZooKeeperCluster zooKeeper = new MiniZooKeeperCluster(site);
    site.setInt(
        "hbase.zookeeper.property.clientPort",
        zooKeeper.startup(folder.resolve("zookeeper").toFile()));
    try (MiniDFSCluster hdfs =
        new MiniDFSCluster.Builder(site, folder.resolve("hdfs").toFile()).build()) {
      // This is all that hbase-site.xml needs.
      site.set("hbase.rootdir", "shield://localhost:" + hdfs.getNameNodePort() + "/hbase");
      site.set("shield.keyring", keyring.toString());
      site.set("shield.passphrase.file", passphrase.toString());
      site.set("hbase.coprocessor.master.classes", "org.shieldkv.hbase.RegionStoreGuard");

      LocalHBaseCluster hbase = new LocalHBaseCluster(site);
      hbase.startup();
      try (Connection connection = ConnectionFactory.createConnection(site);
          Admin admin = connection.getAdmin()) {
        use(connection, admin);
      }
      hbase.shutdown();
      hbase.join();
    }
    zooKeeper.shutdown();
    report(
        !shows(folder.resolve("hdfs"), VALUE) && !shows(folder.resolve("hdfs"), "customer-"),
        "No HDFS block shows a row key or a value");
  }

  private static void use(Connection connection, Admin admin) throws Exception {
    admin.createTable(
        TableDescriptorBuilder.newBuilder(TABLE)
            .setColumnFamily(ColumnFamilyDescriptorBuilder.of(IN_HFILES))
            .setColumnFamily(
                ColumnFamilyDescriptorBuilder.newBuilder(IN_ROCKSDB)
                    .setConfiguration(
                        "hbase.hstore.engine.class", "org.shieldkv.hbase.RocksStoreEngine")
                    .build())
            .build());
    try (BufferedMutator table = connection.getBufferedMutator(TABLE)) {
      for (int i = 0; i < ROWS; i++) {
        table.mutate(
            new Put(Bytes.toBytes("customer-" + i))
                .addColumn(IN_HFILES, null, Bytes.toBytes(VALUE))
                .addColumn(IN_ROCKSDB, null, Bytes.toBytes(VALUE)));
      }
    }
    admin.flush(TABLE);
    report(count(connection, TABLE, IN_HFILES) == ROWS, "The family in HFiles has every row");
    report(
        count(connection, TABLE, IN_ROCKSDB) == ROWS,
        "The family in the region store has every row");

    admin
        .splitRegionAsync(
            admin.getRegions(TABLE).get(0).getRegionName(), Bytes.toBytes("customer-5"))
        .get();
    admin.snapshot("snapshot", TABLE);
    admin.cloneSnapshot("snapshot", CLONE);
    report(
        admin.getRegions(CLONE).size() == 2 && count(connection, CLONE, IN_ROCKSDB) == ROWS,
        "After a split, so has a clone of a snapshot");
  }

  private static long count(Connection connection, TableName name, byte[] family)
      throws IOException {
    try (Table table = connection.getTable(name);
        ResultScanner rows = table.getScanner(family)) {
      return StreamSupport.stream(rows.spliterator(), false)
          .filter(row -> VALUE.equals(Bytes.toString(row.value())))
          .count();
    }
  }

  private static Configuration onLoopback(Path folder) {
    Configuration site = HBaseConfiguration.create();
    site.set("hbase.tmp.dir", folder.resolve("tmp").toString());
    site.set("hbase.zookeeper.quorum", "127.0.0.1");
    site.set("hbase.master.hostname", "localhost");
    site.set("hbase.unsafe.regionserver.hostname", "localhost");
    site.setInt("dfs.replication", 1);
    for (String server : List.of("hbase.master", "hbase.regionserver")) {
      site.set(server + ".ipc.address", "127.0.0.1");
      site.setInt(server + ".port", 0);
      site.setInt(server + ".info.port", -1);
    }
    return site;
  }

  private static boolean shows(Path folder, String text) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, ISO_8859_1).contains(text)) {
          return true;
        }
      }
      return false;
    }
  }

  private static void report(boolean holds, String claim) {
    if (!holds) {
      throw new IllegalStateException("Not so: " + claim);
    }
    System.out.println("ok: " + claim);
  }
}
