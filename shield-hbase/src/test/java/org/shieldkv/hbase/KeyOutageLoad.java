package org.shieldkv.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.await;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.master.HMaster;
import org.apache.hadoop.hbase.regionserver.HRegionServer;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.testing.ChildJvm;

/**
 * The HBase of the bundle's {@code KeyOutageIT}, which stops and starts the key service between the
 * lines that the two exchange. Only the bundle lets the service's client run beside HBase.
 */
public final class KeyOutageLoad {
  private static final int ROWS = 100;

  private final Cluster cluster;
  private final HMaster master;
  private final HRegionServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean writes = true;

  private KeyOutageLoad(Cluster cluster) {
    this.cluster = cluster;
    master = cluster.servers.getActiveMaster();
    server = cluster.servers.getRegionServer(0);
  }

  /** Takes a folder, and then settings as {@code NAME=VALUE}. */
  public static void main(String[] arguments) throws Exception {
    ChildJvm.haltOnFailure();
    Hdfs hdfs = new Hdfs(new File(arguments[0]), 1);
    Configuration site = Cluster.site(hdfs);
    site.unset("shield.key.file");
    for (String setting : List.of(arguments).subList(1, arguments.length)) {
      String[] parts = setting.split("=", 2);
      site.set(parts[0], parts[1]);
    }
    // So that the load itself rolls logs, flushes and fills the memstore.
    site.setInt(HConstants.HREGION_MEMSTORE_FLUSH_SIZE, 128 << 10);
    site.setInt("hbase.regionserver.hlog.blocksize", 256 << 10);
    new KeyOutageLoad(new Cluster(hdfs, site, 1)).run();
    System.out.println("survived");
    Runtime.getRuntime().halt(0);
  }

  private void run() throws Exception {
    TableName busy = cluster.create(Cluster.table("busy", same -> same).setCompactionEnabled(true));
    TableName quiet = cluster.create("quiet");
    for (int from : List.of(0, ROWS)) {
      Rows.put(cluster.connection, quiet, from, from + ROWS);
      cluster.flush(quiet);
    }
    Future<Integer> acknowledged = threads.submit(() -> write(busy));
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.out.println("serving");

    assertThat(commands.readLine()).isEqualTo("stopped");
    await(() -> isDown() || ShieldMetrics.read("WaitingForKeys") > 0);
    List<Future<?>> chores =
        List.of(
            start(() -> server.getWAL(null).rollWriter(true)),
            start(() -> master.getMasterRegion().flush(true)),
            start(() -> cluster.create("new")),
            start(
                () -> {
                  cluster.compact(quiet, true);
                  return quiet;
                }));
    master.getMasterRegion().requestRollAll();
    System.out.println("out of keys");

    assertThat(commands.readLine()).isEqualTo("starting");
    assertThat(isDown()).as("a server has aborted").isFalse();
    assertThat(chores).noneMatch(Future::isDone);
    Rows.put(cluster.connection, quiet, 2 * ROWS, 3 * ROWS);
    Rows.assertAll(cluster.connection, quiet, 3 * ROWS);
    System.out.println("still serving");

    for (Future<?> chore : chores) {
      chore.get(2, TimeUnit.MINUTES);
    }
    writes = false;
    int rows = acknowledged.get(2, TimeUnit.MINUTES);
    cluster.admin.flush(busy);
    Rows.assertAll(cluster.connection, busy, rows);
    assertThat(Rows.numbers(cluster.connection, TableName.valueOf("new"), new Scan())).isEmpty();
    assertThat(cluster.storeFiles(quiet, Cluster.ROCKS)).hasSize(1);
    await(() -> ShieldMetrics.read("WaitingForKeys") == 0);
    assertThat(ShieldMetrics.read("UnavailableFailures")).isPositive();
    assertThat(ShieldMetrics.read("DamagedFailures")).isZero();
    assertThat(isDown()).as("a server has aborted").isFalse();
  }

  private boolean isDown() {
    return master.isAborted() || server.isAborted();
  }

  private Future<?> start(Callable<?> chore) {
    return threads.submit(chore);
  }

  private int write(TableName table) throws InterruptedException {
    int rows = 0;
    for (boolean refused = false; writes || refused; Thread.sleep(50)) {
      try {
        Rows.put(cluster.connection, table, rows, rows + ROWS);
        rows += ROWS;
        refused = false;
      } catch (IOException tooBusy) {
        refused = true;
      }
    }
    return rows;
  }
}
