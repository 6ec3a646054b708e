package org.shieldkv.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HRegionServer;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.hadoop.Hdfs;

/** A region server in a process of its own dies, or sleeps through its own funeral. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class FailoverTest {
  @TempDir static File temp;
  private static Hdfs hdfs;
  private static Cluster cluster;

  /** Puts the row of each number that it is sent straight into its one region of a table. */
  public static final class Server {
    public static void main(String[] arguments) throws Exception {
      Child.haltOnFailure();
      Configuration site = new Configuration(false);
      site.addResource(new Path(arguments[0]));
      AtomicBoolean reports = new AtomicBoolean(true);
      HRegionServer server =
          new HRegionServer(site) {
            @Override
            protected void tryRegionServerReport(long start, long end) throws IOException {
              if (reports.get()) {
                super.tryRegionServerReport(start, end);
              }
            }
          };
      new Thread(server).start();
      server.waitForServerOnline();
      System.out.println("online " + server.getServerName());
      BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      HRegion region = null;
      for (String line = commands.readLine(); line != null; line = commands.readLine()) {
        // Only the storage can then tell it that it has been replaced.
        reports.set(false);
        region =
            region == null ? server.getRegions(TableName.valueOf(arguments[1])).get(0) : region;
        System.out.println("trying");
        region.put(Rows.put(Integer.parseInt(line)));
        System.out.println("acknowledged " + line);
      }
      Runtime.getRuntime().halt(0);
    }

    private Server() {}
  }

  @BeforeAll
  static void start() throws Exception {
    hdfs = new Hdfs(temp, 1);
    cluster = new Cluster(hdfs, Cluster.site(hdfs), 1);
    cluster.admin.balancerSwitch(false, true);
  }

  @AfterAll
  static void stop() throws IOException {
    cluster.close();
    hdfs.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"asyncfs", "filesystem"})
  void aKilledServerLosesNoAcknowledgedRow(String provider) throws Exception {
    TableName table = cluster.create("killed" + provider);
    ServerName name;
    int acknowledged = 400;
    try (Child server = startServer(provider, table)) {
      name = takeRegion(server, table);
      Rows.put(cluster.connection, table, 0, 200);
      cluster.admin.flush(table);
      Rows.put(cluster.connection, table, 200, acknowledged);
      for (int row = acknowledged; row < 3000; row++) {
        server.send(Integer.toString(row));
      }
      while (acknowledged < 700) {
        acknowledged = Integer.parseInt(server.await("acknowledged ")) + 1;
      }
    }
    expire(name, table);

    int found = Rows.numbers(cluster.connection, table, new Scan()).size();
    assertThat(found).isGreaterThanOrEqualTo(acknowledged);
    Rows.assertAll(cluster.connection, table, found);
    assertThat(hdfs.shows(Rows.KEY_PREFIX) || hdfs.shows(Rows.VALUE_PREFIX)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"asyncfs", "filesystem"})
  void aPausedServerThatWakesIsFenced(String provider) throws Exception {
    TableName table = cluster.create("paused" + provider);
    try (Child server = startServer(provider, table)) {
      ServerName name = takeRegion(server, table);
      server.send("0");
      server.await("acknowledged ");
      server.signal("STOP");
      expire(name, table);
      server.send("1");
      server.signal("CONT");

      server.await("trying");
      assertThatThrownBy(() -> server.await("acknowledged ")).isInstanceOf(EOFException.class);
    }
    Rows.assertAll(cluster.connection, table, 1);
  }

  private static Child startServer(String provider, TableName table) throws IOException {
    Configuration site = new Configuration(cluster.site);
    site.set("hbase.wal.provider", provider);
    site.setInt("hbase.regionserver.wal.sync.timeout", 10_000);
    File file = new File(temp, table + ".xml");
    try (OutputStream out = new FileOutputStream(file)) {
      site.writeXml(out);
    }
    return new Child(List.of(), Server.class, file.toURI(), table);
  }

  private static ServerName takeRegion(Child server, TableName table) throws Exception {
    ServerName name = ServerName.valueOf(server.await("online "));
    Cluster.await(
        () ->
            cluster
                .servers
                .getActiveMaster()
                .getServerManager()
                .createDestinationServersList()
                .contains(name));
    cluster.admin.move(cluster.admin.getRegions(table).get(0).getEncodedNameAsBytes(), name);
    assertThat(cluster.regions(table)).isEmpty();
    return name;
  }

  /** As ZooKeeper would, after the session's timeout. */
  private static void expire(ServerName name, TableName table) throws Exception {
    ZKWatcher zooKeeper = cluster.servers.getActiveMaster().getZooKeeper();
    ZKUtil.deleteNode(zooKeeper, zooKeeper.getZNodePaths().getRsPath(name));
    Cluster.await(() -> !cluster.regions(table).isEmpty());
  }
}
