package org.shieldkv.hbase.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.StoreEngine;
import org.apache.hadoop.hbase.regionserver.throttle.NoLimitThroughputController;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.hbase.Child;
import org.shieldkv.hbase.Cluster;
import org.shieldkv.hbase.RocksStoreEngine;
import org.shieldkv.ycsb.HBaseClient;
import org.shieldkv.ycsb.internal.client.WorkloadFiles;
import site.ycsb.DB;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/**
 * One contender's process: its HDFS, its HBase, and YCSB's threads. It obeys {@link Comparison}.
 */
final class Trial {
  static final int THREADS = 4;
  static final int RECORD_BYTES = 1000;
  static final int CACHE_BYTES = 64 << 20;

  private static final TableName TABLE = TableName.valueOf("usertable");
  static final byte[] FAMILY = {'f'};
  private static final int HOUR_MILLIS = 3_600_000;

  private final Cluster cluster;
  private final List<DB> clients = new ArrayList<>();
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final long records;
  private CoreWorkload workload;

  private Trial(Contender contender, File folder, long records) throws Exception {
    this.records = records;
    Configuration storage = new Configuration();
    // Its process is stopped while the others work.
    storage.setInt("dfs.namenode.heartbeat.recheck-interval", HOUR_MILLIS);
    storage.setInt("dfs.namenode.stale.datanode.interval", HOUR_MILLIS);
    storage.setInt("dfs.client.socket-timeout", HOUR_MILLIS);
    storage.setInt("dfs.datanode.socket.write.timeout", HOUR_MILLIS);
    storage.setInt("dfs.datanode.socket.reuse.keepalive", HOUR_MILLIS);
    storage.setInt("dfs.client.socketcache.expiryMsec", HOUR_MILLIS);
    if (contender == Contender.HDFS_ZONE) {
      storage.set("hadoop.security.key.provider.path", "jceks://file" + folder + "/zone.jceks");
    }
    Hdfs hdfs = new Hdfs(folder, 1, storage);
    Configuration site = Cluster.site(hdfs);
    ColumnFamilyDescriptorBuilder family = ColumnFamilyDescriptorBuilder.newBuilder(FAMILY);
    configure(contender, hdfs, site, family);
    cluster = new Cluster(hdfs, site, 1);
    cluster.admin.createTable(
        TableDescriptorBuilder.newBuilder(TABLE)
            .setColumnFamily(family.build())
            .setSplitEnabled(false)
            .build());
    Properties properties = new Properties();
    properties.setProperty("columnfamily", "f");
    properties.setProperty(HConstants.HBASE_CLIENT_RETRIES_NUMBER, "3");
    for (String name :
        List.of(
            HConstants.ZOOKEEPER_QUORUM,
            HConstants.ZOOKEEPER_CLIENT_PORT,
            HConstants.ZK_SESSION_TIMEOUT)) {
      properties.setProperty(name, site.get(name));
    }
    while (clients.size() < THREADS) {
      DB client = new HBaseClient();
      client.setProperties(properties);
      client.init();
      clients.add(new CheckedClient(client, null));
    }
  }

  /** Answers each command with a line that starts with "done". */
  public static void main(String[] arguments) throws Exception {
    Child.haltOnFailure();
    Trial trial =
        new Trial(
            Contender.named(arguments[0]), new File(arguments[1]), Long.parseLong(arguments[2]));
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      String[] words = line.split(" ", 2);
      long result =
          switch (words[0]) {
            case "load" -> trial.load();
            case "prepare" -> trial.prepare(words[1]);
            case "cache" -> bringIntoPageCache(new File(arguments[1]));
            default -> trial.run(Long.parseLong(words[1]));
          };
      System.out.println("done " + result);
    }
    Runtime.getRuntime().halt(0);
  }

  private static void configure(
      Contender contender, Hdfs hdfs, Configuration site, ColumnFamilyDescriptorBuilder family)
      throws Exception {
    int hbaseCacheBytes = contender == Contender.REGION_STORE ? CACHE_BYTES / 16 : CACHE_BYTES;
    site.setFloat(
        HConstants.HFILE_BLOCK_CACHE_SIZE_KEY,
        (float) hbaseCacheBytes / Runtime.getRuntime().maxMemory());
    site.setInt("shield.hbase.cache.bytes", CACHE_BYTES - CACHE_BYTES / 16);
    site.setInt(HConstants.HREGION_MEMSTORE_FLUSH_SIZE, 32 << 20);
    site.setInt("hbase.regionserver.msginterval", 3000);
    // Or the files of the load would be deleted in a timed turn, and fill the page cache until
    // then.
    site.setInt("hbase.master.hfilecleaner.ttl", 0);
    site.set(
        "hbase.regionserver.throughput.controller", NoLimitThroughputController.class.getName());
    site.setInt("hbase.hstore.blockingStoreFiles", 1000);
    site.setInt("hbase.hstore.compaction.max", 1000);
    site.setInt(HConstants.HREGION_MEMSTORE_BLOCK_MULTIPLIER, 8);
    site.setInt(HConstants.ZK_SESSION_TIMEOUT, HOUR_MILLIS);
    site.setInt("hbase.zookeeper.property.maxSessionTimeout", HOUR_MILLIS);
    site.setInt("hbase.regionserver.wal.sync.timeout", HOUR_MILLIS);
    if (contender != Contender.SHIELD && contender != Contender.REGION_STORE) {
      site.set(HConstants.HBASE_DIR, hdfs.uri("hdfs") + "/hbase");
    }
    switch (contender) {
      case BUILT_IN -> {
        site.set(
            HConstants.CRYPTO_KEYPROVIDER_CONF_KEY,
            "org.apache.hadoop.hbase.io.crypto.KeyProviderForTesting");
        site.set(HConstants.CRYPTO_MASTERKEY_NAME_CONF_KEY, "hbase");
        site.setBoolean(HConstants.ENABLE_WAL_ENCRYPTION, true);
        family.setEncryptionType("AES");
      }
      case HDFS_ZONE -> {
        KeyProvider keys = hdfs.cluster.getNamesystem().getProvider();
        keys.createKey("zone", new KeyProvider.Options(site).setBitLength(256));
        keys.flush();
        hdfs.raw.getClient().setKeyProvider(keys);
        hdfs.raw.mkdirs(new Path("/hbase"));
        hdfs.raw.createEncryptionZone(new Path("/hbase"), "zone");
      }
      case REGION_STORE ->
          family.setConfiguration(
              StoreEngine.STORE_ENGINE_CLASS_KEY, RocksStoreEngine.class.getName());
      default -> {}
    }
  }

  /** It is not timed, so it writes straight into the region, without a log. Returns the size. */
  private long load() throws Exception {
    CoreWorkload inserts = workload("a");
    HRegion region = cluster.regions(TABLE).get(0);
    cluster.admin.compactionSwitch(false, List.of());
    CheckedClient direct = new CheckedClient(null, region);
    for (long i = 0; i < records; i++) {
      inserts.doInsert(direct, null);
    }
    while (region.getMemStoreDataSize() > 0) {
      region.flush(true);
      region.waitForFlushes();
    }
    while (region.getStore(FAMILY).getStorefilesCount() > 1) {
      cluster.compact(TABLE, true);
    }
    cluster.admin.compactionSwitch(true, List.of());
    cluster.admin.runCleanerChore();
    return region.getStore(FAMILY).getSize();
  }

  private long prepare(String letter) throws Exception {
    workload = workload(letter);
    return 0;
  }

  /** Returns the nanoseconds that it took to do so many operations. */
  private long run(long operations) throws Exception {
    AtomicLong left = new AtomicLong(operations);
    List<Callable<Void>> work = new ArrayList<>();
    for (DB client : clients) {
      work.add(
          () -> {
            while (left.getAndDecrement() > 0) {
              workload.doTransaction(client, null);
            }
            return null;
          });
    }
    long start = System.nanoTime();
    for (Future<Void> done : threads.invokeAll(work)) {
      done.get();
    }
    return System.nanoTime() - start;
  }

  private CoreWorkload workload(String letter) throws WorkloadException {
    Properties properties = WorkloadFiles.load(letter);
    properties.setProperty("recordcount", Long.toString(records));
    Measurements.setProperties(properties);
    CoreWorkload made = new CoreWorkload();
    made.init(properties);
    return made;
  }

  private static long bringIntoPageCache(File file) throws IOException {
    long bytes = 0;
    for (File child : Objects.requireNonNullElse(file.listFiles(), new File[0])) {
      bytes += bringIntoPageCache(child);
    }
    if (!file.getName().startsWith("blk_")) {
      return bytes;
    }
    try (InputStream in = new BufferedInputStream(new FileInputStream(file), 1 << 20)) {
      return in.transferTo(OutputStream.nullOutputStream());
    } catch (FileNotFoundException deletedMeanwhile) {
      return 0;
    }
  }
}
