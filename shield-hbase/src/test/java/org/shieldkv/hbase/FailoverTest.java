package org.shieldkv.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.hbase.master.region.MasterRegionFactory.PROC_FAMILY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.testing.Waiting.await;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.tools.ToolProvider;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.master.HMaster;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HRegionServer;
import org.apache.hadoop.hbase.util.JVMClusterUtil;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;
import org.apache.hadoop.io.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.testing.ChildJvm;
import org.shieldkv.testing.ChildProcess;

/** A server in a process of its own is killed, or is paused until another has taken its place. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag("extended")
class FailoverTest {
  @TempDir static File temp;
  private static Hdfs hdfs;
  private static Cluster cluster;

  /** Puts the row of each number that it is sent straight into its one region of a table. */
  public static final class Server {
    public static void main(String[] arguments) throws Exception {
      ChildJvm.haltOnFailure();
      Configuration site = Cluster.readSite(arguments[0]);
      site.set("hbase.wal.provider", arguments[2]);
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

  /** Becomes the active master, and puts each row that it is sent into the master's own region. */
  public static final class Master {
    public static void main(String[] arguments) throws Exception {
      ChildJvm.haltOnFailure();
      HMaster master = new HMaster(Cluster.readSite(arguments[0]));
      master.start();
      await(master::isInitialized);
      System.out.println("active");
      BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = commands.readLine(); line != null; line = commands.readLine()) {
        int row = Integer.parseInt(line);
        Put put = new Put(Rows.key(row)).addColumn(PROC_FAMILY, Rows.COLUMN, Rows.value(row));
        System.out.println("trying");
        master.getMasterRegion().update(region -> region.put(put));
        System.out.println("acknowledged " + line);
      }
      Runtime.getRuntime().halt(0);
    }

    private Master() {}
  }

  /** Only constructs a region server, as HBase does first when it starts one. */
  public static final class Start {
    public static void main(String[] arguments) throws Exception {
      ChildJvm.haltOnFailure();
      try {
        System.out.println(
            "outcome " + new HRegionServer(Cluster.readSite(arguments[0])).getServerName());
      } catch (IOException e) {
        System.out.println("outcome " + e.getMessage());
      }
    }

    private Start() {}
  }

  @BeforeAll
  static void start() throws Exception {
    hdfs = new Hdfs(temp, 1);
    cluster = new Cluster(hdfs, Cluster.site(hdfs), 1);
    // For the servers that are started later.
    cluster.site.setInt("hbase.regionserver.wal.sync.timeout", 10_000);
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
    try (ChildProcess server = startServer(provider, table)) {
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
    try (ChildProcess server = startServer(provider, table)) {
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

  @Test
  void aPausedMasterThatWakesIsFenced() throws Exception {
    JVMClusterUtil.MasterThread first = cluster.servers.getMasters().get(0);
    try (ChildProcess paused = ChildJvm.likeThisOne().start(Master.class, cluster.writeSite())) {
      first.getMaster().stop("Another master takes over");
      first.join();
      paused.await("active");
      paused.send("0");
      paused.await("acknowledged ");
      JVMClusterUtil.MasterThread next = cluster.servers.addMaster();
      HMaster successor = next.getMaster();
      paused.signal("STOP");
      ZKWatcher zooKeeper = successor.getZooKeeper();
      ZKUtil.deleteNode(zooKeeper, zooKeeper.getZNodePaths().masterAddressZNode);
      next.start();
      await(successor::isInitialized);
      paused.send("1");
      paused.signal("CONT");

      paused.await("trying");
      assertThatThrownBy(() -> paused.await("acknowledged ")).isInstanceOf(EOFException.class);
      assertThat(successor.getMasterRegion().get(new Get(Rows.key(0))).value())
          .isEqualTo(Rows.value(0));
    }
  }

  @Test
  void onlyALogThatWasGivenUpIsTakenFromItsWriter() throws IOException {
    Path live = new Path("/other/WALs/server");
    Path givenUp = live.suffix("-splitting");
    try (FileSystem writer = hdfs.shield();
        FileSystem reader = hdfs.shield()) {
      FSDataOutputStream log = writer.create(new Path(live, "log"));
      log.write(7);
      log.hflush();
      reader.open(new Path(live, "log")).close();
      assertThat(hdfs.fs.isFileClosed(new Path(live, "log"))).isFalse();

      reader.rename(live, givenUp);
      try (InputStream in = reader.open(new Path(givenUp, "log"))) {
        assertThat(in.readAllBytes()).containsExactly(7);
      }
      log.write(8);
      assertThatThrownBy(log::hflush).isInstanceOf(IOException.class);
      assertThat(reader.rename(new Path(givenUp, "missing"), new Path("/other/log"))).isFalse();
      IOUtils.closeStream(log);
    }
  }

  @Test
  void aServerOfAnotherLineDoesNotStart(@TempDir java.nio.file.Path classes) throws Exception {
    String source =
        """
        package org.apache.hadoop.hbase.util;
        public class VersionInfo {
          public static String getVersion() { return "2.4.18"; }
        }""";
    String file = Files.writeString(classes.resolve("VersionInfo.java"), source).toString();
    ToolProvider.getSystemJavaCompiler().run(null, null, null, "-d", classes.toString(), file);
    Configuration lenient = new Configuration(false);
    lenient.setBoolean("hbase.defaults.for.version.skip", true);
    try (OutputStream out = Files.newOutputStream(classes.resolve("hbase-site.xml"))) {
      lenient.writeXml(out);
    }
    List<String> classPath = List.of(classes.toString(), System.getProperty("java.class.path"));

    try (ChildProcess server =
        ChildJvm.likeThisOne().classPath(classPath).start(Start.class, cluster.writeSite())) {
      assertThat(server.await("outcome ")).contains("fence the logs of HBase 2.4.18", "2.5 or 2.6");
    }
  }

  @Test
  void aServerWhoseStorageHasNoLeasesDoesNotStart() {
    Configuration site = new Configuration(cluster.site);
    site.set("shield.fs.underlying", "webhdfs");
    site.setBoolean("fs.shield.impl.disable.cache", true);

    assertThatThrownBy(() -> new HRegionServer(site))
        .isInstanceOf(IOException.class)
        .hasMessageMatching("The client of webhdfs://.* cannot recover leases.*");
  }

  private static ChildProcess startServer(String provider, TableName table) throws IOException {
    return ChildJvm.likeThisOne().start(Server.class, cluster.writeSite(), table, provider);
  }

  private static ServerName takeRegion(ChildProcess server, TableName table) throws Exception {
    ServerName name = ServerName.valueOf(server.await("online "));
    await(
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
    await(() -> !cluster.regions(table).isEmpty());
  }
}
