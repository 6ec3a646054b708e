package org.shieldkv.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.shieldkv.testing.Waiting.await;

import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.regionserver.HRegionServer;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.shieldkv.testing.ChildJvm;
import org.shieldkv.testing.ChildProcess;

/** What an operator sees of a failure, in JMX and in the server's log. */
@Tag("extended")
class DamageReportTest extends ClusterCase {
  private static final StringWriter LOG = new StringWriter();
  private static final Path PLAIN = new Path("/plain");

  /** A region server with a process to itself, which fails once and prints what JMX shows. */
  public static final class LoneServer {
    public static void main(String[] arguments) throws Exception {
      ChildJvm.haltOnFailure();
      HRegionServer server = new HRegionServer(Cluster.readSite(arguments[0]));
      ObjectName bean = new ObjectName("Hadoop:service=HBase,name=Shield");
      assertThatIOException().isThrownBy(() -> server.getFileSystem().open(PLAIN));
      MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
      // It keeps what it has read for ten seconds.
      await(() -> !jmx.getAttribute(bean, "PlaintextFailures").equals(0L));
      for (String counter : List.of("PlaintextFailures", "RollbackFailures")) {
        System.out.println(counter + " " + jmx.getAttribute(bean, counter));
      }
    }

    private LoneServer() {}
  }

  @BeforeAll
  static void listen() {
    WriterAppender appender = WriterAppender.newBuilder().setName("test").setTarget(LOG).build();
    appender.start();
    Logger logger = (Logger) LogManager.getLogger("org.shieldkv.hadoop.internal.FailureMetrics");
    logger.addAppender(appender);
    logger.setAdditive(false);
    logger.setLevel(Level.ERROR);
  }

  @BeforeAll
  static void plant() throws IOException {
    DFSTestUtil.writeFile(hdfs.fs, PLAIN, "not encrypted".repeat(100));
  }

  @Test
  void aRegionServerShowsItsCountersInJmx() throws IOException {
    try (ChildProcess server =
        ChildJvm.likeThisOne().start(LoneServer.class, cluster.writeSite())) {
      assertThat(server.await("PlaintextFailures ")).isEqualTo("1");
      assertThat(server.await("RollbackFailures ")).isEqualTo("0");
    }
  }

  @Test
  void damageThatAClientMeetsIsCountedAndLogged() throws Exception {
    TableName name = filled("damaged", 7000);
    List<Path> files =
        List.of(
            cluster.storeFiles(name, Cluster.STOCK).get(0),
            cluster.storeFiles(name, Cluster.ROCKS).get(0));
    admin.disableTable(name);
    for (Path file : files) {
      hdfs.flip(file, 50_000);
    }
    admin.enableTable(name);

    Configuration hasty = new Configuration(cluster.site);
    hasty.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 1);
    for (byte[] family : List.of(Cluster.STOCK, Cluster.ROCKS)) {
      long before = ShieldMetrics.read("DamagedFailures");
      try (Connection client = ConnectionFactory.createConnection(hasty);
          Table table = client.getTable(name)) {
        assertThatIOException()
            .isThrownBy(
                () -> {
                  for (int row = 0; row < 7000; row += 10) {
                    table.get(new Get(Rows.key(row)).addFamily(family));
                  }
                });
      }
      assertThat(ShieldMetrics.read("DamagedFailures")).isGreaterThan(before);
    }
    assertThat(LOG.toString())
        .containsPattern("DAMAGED: .*" + files.get(0).getName())
        .doesNotContain(Rows.KEY_PREFIX, Rows.VALUE_PREFIX);
  }

  @Test
  void eachFailureIsCountedByItsReasonAndFewAreLogged() throws Exception {
    FileSystem fs = cluster.fs();
    long start = System.nanoTime();
    for (int i = 0; i < 50; i++) {
      assertThatIOException().isThrownBy(() -> fs.open(PLAIN));
    }
    long allowed = 1 + Duration.ofNanos(System.nanoTime() - start).toSeconds() / 10;

    assertThat(ShieldMetrics.read("PlaintextFailures")).isEqualTo(50);
    assertThat(LOG.toString().lines().filter(line -> line.startsWith("PLAINTEXT: ")).count())
        .isBetween(1L, allowed);
  }

  @Test
  void aRestoreOfAMobTableThatHasSplitCountsAsNoDamage() throws Exception {
    long before = ShieldMetrics.read("DamagedFailures");
    TableName name =
        cluster.create(
            TableDescriptorBuilder.newBuilder(TableName.valueOf("restored"))
                .setColumnFamily(
                    Cluster.family(Cluster.STOCK).setMobEnabled(true).setMobThreshold(10).build())
                .setColumnFamily(Cluster.family(Cluster.ROCKS).build()));
    Rows.put(connection, name, 0, 100);
    admin.snapshot("earlier", name);
    Rows.put(connection, name, 100, 200);
    cluster.flush(name);
    split(name, Rows.key(50));
    admin.disableTable(name);

    admin.restoreSnapshot("earlier", true);
    admin.enableTable(name);
    Rows.assertAll(connection, name, 100);
    cluster.compact(name, true);
    admin.deleteSnapshot("earlier");
    admin.runCleanerChore();

    Rows.assertAll(connection, name, 100);
    assertThat(ShieldMetrics.read("DamagedFailures")).isEqualTo(before);
  }

  @Test
  void ordinaryWorkCountsAsNoDamage() throws Exception {
    long before = ShieldMetrics.read("DamagedFailures");
    TableName name = filled("sound", 500);
    split(name, Rows.key(250));
    admin.snapshot("sound", name);
    admin.cloneSnapshot("sound", TableName.valueOf("clone"));
    Rows.assertAll(connection, TableName.valueOf("clone"), 500);
    // With the FILE tracker, HBase writes its HFiles in folders that it lists meanwhile.
    Path unfinished = new Path("/unfinished", "0123456789abcdef".repeat(2));
    try (OutputStream out = cluster.fs().create(unfinished)) {
      out.write(1);
      assertThat(cluster.fs().listStatus(unfinished.getParent())).hasSize(1);
    }

    assertThat(ShieldMetrics.read("DamagedFailures")).isEqualTo(before);
  }
}
