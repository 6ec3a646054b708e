package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.shieldkv.testing.TestMode.quickOrLong;
import static org.shieldkv.testing.Waiting.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.ChildJvm;
import org.shieldkv.testing.MiniHdfs;

/** Real processes that are killed or paused. */
@Timeout(value = 15, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("extended")
class HdfsFailureTest extends DatabaseTestCase {
  private static MiniHdfs hdfs;

  private final String root = "/" + UUID.randomUUID();

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    hdfs = new MiniHdfs(folder, 2);
  }

  @AfterAll
  static void stop() {
    hdfs.close();
  }

  /** Goes on from the records that it finds, and prints how many are acknowledged. */
  public static final class Writer {
    public static void main(String[] arguments) throws Exception {
      ShieldSettings.Builder settings = onHdfs(arguments[0], arguments[1]);
      if (arguments.length > 2) {
        settings.set("shield.storage.logs", arguments[2]);
      }
      ShieldEnv shield = ShieldEnv.open(settings.build());
      Options options =
          new Options()
              .setCreateIfMissing(true)
              .setWriteBufferSize(65_536)
              .setAvoidFlushDuringRecovery(true);
      RocksDB db = RocksDB.open(shield.applyTo(options), "db");
      WriteOptions write = new WriteOptions();
      try {
        for (int next = Records.count(db); ; next++) {
          db.put(write.setSync(next % 5 == 0), Records.key(next), Records.value(next));
          System.out.println(next + 1);
        }
      } catch (RocksDBException e) {
        System.out.println("put: " + ShieldEnv.reasonOf(e).orElseThrow());
      }
      // Whatever else a deposed writer may try.
      System.out.println(
          "put again: " + (catchThrowable(() -> db.put(Records.key(0), new byte[1])) != null));
      System.out.println("flush: " + (catchThrowable(() -> db.flush(new FlushOptions())) != null));
      System.out.println("compaction: " + (catchThrowable(db::compactRange) != null));
      db.close();
    }

    private Writer() {}
  }

  private Process start(Class<?> main, Object... arguments) throws IOException {
    Process child =
        new ChildJvm()
            .in(Files.createTempDirectory(folder, "child"))
            .command(main.getName(), arguments)
            .start();
    own(() -> child.destroyForcibly().waitFor());
    return child;
  }

  /** Reads a writer's output up to {@code goal}, or to its end, and returns the last count. */
  private static int follow(Process writer, int goal, List<String> remarks) throws IOException {
    int acknowledged = 0;
    for (String line;
        acknowledged < goal && (line = writer.inputReader(UTF_8).readLine()) != null; ) {
      if (line.matches("\\d+")) {
        acknowledged = Integer.parseInt(line);
      } else {
        remarks.add(line);
      }
    }
    return acknowledged;
  }

  private static void signal(String name, Process child) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -s " + name + " " + child.pid()).start().waitFor())
        .isZero();
  }

  private RocksDB openHere(Configuration more) throws RocksDBException {
    ShieldEnv host = own(ShieldOnHadoop.open(onHdfs(hdfs.confFolder(), root).build(), more));
    return own(RocksDB.open(host.applyTo(plainOptions()), "db"));
  }

  private RocksDB openHere() throws RocksDBException {
    return openHere(new Configuration());
  }

  @Test
  void noAcknowledgedWriteIsLostWithAKilledWriter() throws Exception {
    Random random = new Random(6);
    int acknowledged = 0;
    for (int kill = 0; kill < quickOrLong(2, 40); kill++) {
      Process writer = start(Writer.class, hdfs.confFolder(), root);
      List<String> remarks = new ArrayList<>();
      int goal = acknowledged + 300 + random.nextInt(1000);
      assertThat(follow(writer, goal, remarks)).as("%s", remarks).isEqualTo(goal);
      signal("KILL", writer);
      acknowledged = Math.max(goal, follow(writer, Integer.MAX_VALUE, remarks));
    }

    assertThat(Records.count(openHere())).isBetween(acknowledged, acknowledged + 1);
    assertThat(hdfs.shows(Records.MARKER)).isFalse();
  }

  @Test
  void aPausedWriterThatWakesAfterATakeoverChangesNothing() throws Exception {
    Random random = new Random(7);
    int records = 0;
    for (int pause = 0; pause < quickOrLong(1, 20); pause++) {
      Process writer = start(Writer.class, hdfs.confFolder(), root);
      List<String> remarks = new ArrayList<>();
      int goal = records + 700 + random.nextInt(1000);
      assertThat(follow(writer, goal, remarks)).as("%s", remarks).isEqualTo(goal);
      signal("STOP", writer);

      try (RocksDB successor = openHere()) {
        int inherited = Records.count(successor);
        records = inherited + 1000;
        Records.put(successor, inherited, records);
        signal("CONT", writer);

        assertThat(Math.max(goal, follow(writer, Integer.MAX_VALUE, remarks)))
            .isBetween(inherited - 1, inherited);
        assertThat(remarks)
            .contains("put: CONFLICT", "put again: true", "flush: true", "compaction: true");
        assertThat(writer.waitFor()).isZero();
        successor.compactRange();
      }
      try (RocksDB db = openHere()) {
        assertThat(Records.count(db)).isEqualTo(records);
      }
    }
  }

  @Test
  void aPausedWriterWithLogsOnItsOwnDiskAcknowledgesNothingAfterATakeover() throws Exception {
    Process writer =
        start(
            Writer.class, hdfs.confFolder(), root, Files.createDirectory(folder.resolve("first")));
    List<String> remarks = new ArrayList<>();
    assertThat(follow(writer, 100, remarks)).as("%s", remarks).isEqualTo(100);
    signal("STOP", writer);
    ShieldSettings second =
        onHdfs(hdfs.confFolder(), root)
            .set("shield.storage.logs", Files.createDirectory(folder.resolve("second")).toString())
            .salvage(true)
            .build();
    own(RocksDB.open(own(ShieldEnv.open(second)).applyTo(plainOptions()), "db"));
    int before = 100;
    while (writer.inputReader(UTF_8).ready()) {
      before = Integer.parseInt(writer.inputReader(UTF_8).readLine());
    }

    signal("CONT", writer);

    // One write may have been done, and not yet printed.
    assertThat(follow(writer, Integer.MAX_VALUE, remarks)).isLessThanOrEqualTo(before + 1);
    assertThat(remarks).contains("put: CONFLICT", "put again: true");
  }

  @Test
  void interruptsBreakNoStreamAndNoLock() throws Exception {
    ShieldEnv host = own(ShieldEnv.open(onHdfs(hdfs.confFolder(), root).build()));

    InterruptTest.assertIgnoresInterrupts(host.applyTo(plainOptions()), "db");
  }

  @Test
  void writesGoOnThroughARestartOfTheNameNode() throws Exception {
    Configuration patient = new Configuration();
    patient.setBoolean("dfs.client.retry.policy.enabled", true);
    patient.set("dfs.client.retry.policy.spec", "200,300");
    WriteOptions synced = own(new WriteOptions().setSync(true));
    int records = 1000;
    try (RocksDB db = openHere(patient)) {
      Records.put(db, 0, records);
      CompletableFuture<Void> restart =
          CompletableFuture.runAsync(
              () -> {
                try {
                  hdfs.cluster.restartNameNode(true);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
      try {
        for (; !restart.isDone(); records++) {
          db.put(synced, Records.key(records), Records.value(records));
        }
      } finally {
        restart.join();
      }
      Records.put(db, records, records + 1000);
      records += 1000;
      db.compactRange();
    }

    assertThat(Records.count(openHere())).isEqualTo(records);
  }

  @Test
  void aDatabaseResumesByItselfAfterAllDataNodesWereDown() throws Exception {
    WriteOptions synced = own(new WriteOptions().setSync(true));
    try (RocksDB db = openHere()) {
      Records.put(db, 0, 100);
      var stopped = List.of(hdfs.cluster.stopDataNode(0), hdfs.cluster.stopDataNode(0));
      Throwable outage = catchThrowable(() -> db.put(synced, Records.key(100), Records.value(100)));
      for (var dataNode : stopped) {
        hdfs.cluster.restartDataNode(dataNode, true);
      }

      assertThat(outage).isInstanceOf(RocksDBException.class);
      await(
          () -> catchThrowable(() -> db.put(synced, Records.key(100), Records.value(100))) == null);
      Records.put(db, 101, 200);
    }

    assertThat(Records.count(openHere())).isEqualTo(200);
  }

  /** Joins the cluster whose configuration is in a folder. */
  public static final class LoneDataNode {
    public static void main(String[] arguments) throws Exception {
      Configuration configuration = new HdfsConfiguration();
      configuration.addResource(MiniHdfs.at(arguments[0] + "/core-site.xml"));
      configuration.set("dfs.datanode.data.dir", Path.of("blocks").toAbsolutePath().toString());
      configuration.set("dfs.datanode.hostname", "127.0.0.1");
      for (String name : List.of("address", "ipc.address", "http.address")) {
        configuration.set("dfs.datanode." + name, "127.0.0.1:0");
      }
      DataNode.createDataNode(null, configuration);
      // Its input ends when the test does.
      System.exit(System.in.read());
    }

    private LoneDataNode() {}
  }

  @Test
  void writesAndReadsGoOnWhenADataNodeIsKilled() throws Exception {
    Process dataNode = start(LoneDataNode.class, hdfs.confFolder());
    var nameNode = hdfs.cluster.getNamesystem().getBlockManager().getDatanodeManager();
    await(
        () ->
            Stream.of(hdfs.fs.getDataNodeStats()).filter(node -> node.getRemaining() > 0).count()
                == 3);
    WriteOptions synced = own(new WriteOptions().setSync(true));
    try (RocksDB db = openHere()) {
      Records.put(db, 0, 1000);
      assertThat(files())
          .as("its blocks")
          .anyMatch(file -> file.getFileName().toString().startsWith("blk_"));

      dataNode.destroyForcibly().waitFor();

      for (int i = 1000; i < 1500; i++) {
        db.put(synced, Records.key(i), Records.value(i));
      }
      db.compactRange();
      assertThat(Records.count(db)).isEqualTo(1500);
    } finally {
      // The NameNode would take ten minutes to notice.
      for (var node : hdfs.fs.getDataNodeStats()) {
        if (hdfs.cluster.getDataNode(node.getIpcPort()) == null) {
          nameNode.removeDatanode(node);
        }
      }
    }

    assertThat(Records.count(openHere())).isEqualTo(1500);
  }
}
