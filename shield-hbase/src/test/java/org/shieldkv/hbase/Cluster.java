package org.shieldkv.hbase;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.Store;
import org.apache.hadoop.hbase.regionserver.StoreEngine;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionContext;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionLifeCycleTracker;
import org.apache.hadoop.hbase.regionserver.throttle.NoLimitThroughputController;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;
import org.shieldkv.hadoop.Hdfs;

/** A real HBase and ZooKeeper in this process, on an {@link Hdfs}. */
public final class Cluster implements AutoCloseable {
  static final byte[] STOCK = {'s'};
  static final byte[] ROCKS = {'r'};

  public final Configuration site;
  public final Connection connection;
  public final Admin admin;
  final LocalHBaseCluster servers;
  private final File folder;
  private final MiniZooKeeperCluster zooKeeper;

  /** {@code site} comes from {@link #site}. The HDFS stays the caller's to close. */
  public Cluster(Hdfs hdfs, Configuration site, int regionServers)
      throws IOException, InterruptedException {
    this(hdfs.folder, site, regionServers);
  }

  /** On an HDFS in another process. */
  public Cluster(File folder, Configuration site, int regionServers)
      throws IOException, InterruptedException {
    this.folder = folder;
    this.site = site;
    zooKeeper = new MiniZooKeeperCluster(site);
    File data = Files.createTempDirectory(folder.toPath(), "zookeeper").toFile();
    site.setInt(HConstants.ZOOKEEPER_CLIENT_PORT, zooKeeper.startup(data));
    site.setInt("hbase.master.wait.on.regionservers.mintostart", regionServers);
    site.setInt("hbase.master.wait.on.regionservers.maxtostart", regionServers);
    servers = new LocalHBaseCluster(site, regionServers);
    servers.startup();
    connection = ConnectionFactory.createConnection(site);
    admin = connection.getAdmin();
  }

  /** With its root on {@code shield://}, and short pauses. */
  public static Configuration site(Hdfs hdfs) {
    Configuration site = HBaseConfiguration.create(hdfs.configuration());
    Configuration loopback = new Configuration(false);
    loopback.addResource("loopback-site.xml");
    HBaseConfiguration.merge(site, loopback);
    site.set(HConstants.HBASE_DIR, hdfs.uri("shield") + "/hbase");
    site.set("hbase.tmp.dir", new File(hdfs.folder, "tmp").toString());
    site.setBoolean("hbase.table.sanity.checks", false);
    Map.of(
            "hbase.regionserver.msginterval", 200,
            "hbase.client.pause", 20,
            "hbase.client.retries.number", 30,
            "hbase.procedure.remote.dispatcher.delay.msec", 5,
            "hbase.assignment.dispatch.wait.msec", 5,
            "hbase.lease.recovery.first.pause", 200,
            "hbase.lease.recovery.pause", 100,
            "hbase.master.wait.on.regionservers.interval", 100,
            "hbase.procedure.regionserver.snapshot.wakefrequency", 20,
            "hbase.snapshot.region.wakefrequency", 20)
        .forEach(site::setInt);
    return site;
  }

  public static ColumnFamilyDescriptorBuilder family(byte[] name) {
    ColumnFamilyDescriptorBuilder family = ColumnFamilyDescriptorBuilder.newBuilder(name);
    return Arrays.equals(name, ROCKS) ? withEngine(family, RocksStoreEngine.class) : family;
  }

  static ColumnFamilyDescriptorBuilder withEngine(
      ColumnFamilyDescriptorBuilder family, Class<?> engine) {
    return family.setConfiguration(StoreEngine.STORE_ENGINE_CLASS_KEY, engine.getName());
  }

  /** With both families. It compacts only when {@link #compact} says so. */
  static TableDescriptorBuilder table(
      String name, UnaryOperator<ColumnFamilyDescriptorBuilder> options) {
    return TableDescriptorBuilder.newBuilder(TableName.valueOf(name))
        .setCompactionEnabled(false)
        .setColumnFamily(options.apply(family(STOCK)).build())
        .setColumnFamily(options.apply(family(ROCKS)).build());
  }

  TableName create(TableDescriptorBuilder table) throws IOException {
    admin.createTable(table.build());
    return table.build().getTableName();
  }

  TableName create(String name) throws IOException {
    return create(table(name, options -> options));
  }

  public List<HRegion> regions(TableName table) {
    return servers.getLiveRegionServers().stream()
        .flatMap(server -> server.getRegionServer().getRegions(table).stream())
        .sorted(Comparator.comparing(HRegion::getRegionInfo, RegionInfo.COMPARATOR))
        .toList();
  }

  public void flush(TableName table) throws IOException {
    for (HRegion region : regions(table)) {
      region.flush(true);
    }
  }

  public void compact(TableName table, boolean major) throws IOException {
    for (HRegion region : regions(table)) {
      for (HStore store : region.getStores()) {
        if (major) {
          store.triggerMajorCompaction();
        }
        // Only a user's request is major with more files than hbase.hstore.compaction.max.
        Optional<CompactionContext> files =
            store.requestCompaction(Store.PRIORITY_USER, CompactionLifeCycleTracker.DUMMY, null);
        if (files.isPresent()) {
          region.compact(files.get(), store, NoLimitThroughputController.INSTANCE);
        }
        store.closeAndArchiveCompactedFiles();
      }
    }
  }

  List<Path> storeFiles(TableName table, byte[] family) {
    return regions(table).stream()
        .flatMap(region -> region.getStore(family).getStorefiles().stream())
        .map(HStoreFile::getPath)
        .toList();
  }

  /** For a server in another process, which gives the result to {@link #readSite}. */
  URI writeSite() throws IOException {
    return writeSite(site, folder);
  }

  public static URI writeSite(Configuration site, File folder) throws IOException {
    File file = File.createTempFile("site", ".xml", folder);
    try (OutputStream out = new FileOutputStream(file)) {
      site.writeXml(out);
    }
    return file.toURI();
  }

  public static Configuration readSite(String uri) {
    Configuration site = new Configuration(false);
    site.addResource(new Path(uri));
    return site;
  }

  FileSystem fs() throws IOException {
    return CommonFSUtils.getRootDirFileSystem(site);
  }

  @Override
  public void close() throws IOException {
    connection.close();
    servers.shutdown();
    servers.join();
    zooKeeper.shutdown();
  }
}
