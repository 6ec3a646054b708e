package org.shieldkv.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.shieldkv.testing.Waiting.await;

import java.io.File;
import java.io.IOException;
import java.util.UUID;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.RollbackException;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.internal.maintenance.Findings;

/** A root with an anchor in ZooKeeper. */
@Tag("extended")
class AnchoredRootTest extends RootCase {
  private static MiniZooKeeperCluster zooKeeper;
  private static String anchor;

  @BeforeAll
  static void startZooKeeper() throws Exception {
    zooKeeper = new MiniZooKeeperCluster();
    anchor = "zk://127.0.0.1:" + zooKeeper.startup(new File(temp, "zookeeper")) + "/shield";
  }

  @AfterAll
  static void stopZooKeeper() throws IOException {
    zooKeeper.shutdown();
  }

  @BeforeEach
  void anchor() {
    settings.put("shield.anchor", anchor);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"data/default/t/00000000000000000000000000000000/f", "data/default/t", "."})
  void aStoreTableOrRootThatIsPutBackIsRefusedUntilItIsAccepted(String part) throws IOException {
    FileSystem fs = server();
    flush(fs, REGION, 1);
    Path old = saved(at(part));
    flush(fs, REGION, 2);
    assertVerifies();
    copyStored(old, at(part));
    assertRefused("expected generation");
    assertThatIOException()
        .isThrownBy(() -> readAll(tool()))
        .withCauseInstanceOf(RollbackException.class);
    run(commands -> commands.accept("Restored", false));
    assertThat(readAll(fs)).containsOnlyKeys(STORE + "/" + hex(1));
    flush(fs, REGION, 3);
    assertVerifies();
  }

  @Test
  void whatAnAcceptHasGivenUpCannotComeBack() throws IOException {
    FileSystem fs = server();
    flush(fs, REGION, 1);
    Path old = saved(at(STORE));
    for (int number = 2; number < 6; number++) {
      flush(fs, REGION, number);
    }
    Path givenUp = saved(at(STORE));
    copyStored(old, at(STORE));
    run(commands -> commands.accept("Restored", false));
    flush(server(), REGION, 9);

    copyStored(givenUp, at(STORE));

    assertRefused("expected generation");
  }

  @Test
  void aRootThatIsEmptiedOrReplacedIsRefused() throws IOException {
    Path own = root;
    root = root.suffix("-other");
    flush(server(), REGION, 1);
    Path other = root;
    root = own;
    flush(server(), REGION, 2);
    copyStored(other, root);
    assertRefused("the root that the anchor knows");
    hdfs.fs.delete(root, true);
    assertThatIOException()
        .isThrownBy(() -> flush(server(), REGION, 3))
        .withCauseInstanceOf(RollbackException.class);
    run(
        commands -> {
          assertThat(commands.release("Starting again")).isTrue();
          return new Findings();
        });
    flush(server(), REGION, 3);
    assertVerifies();
  }

  @Test
  void aDeletedTableCannotComeBackForAServerThatRemembersIt() throws IOException {
    FileSystem remembering = server();
    flush(remembering, REGION, 1);
    Path old = saved(at("data/default/t"));
    assertThat(server().delete(at("data/default/t"), true)).isTrue();
    copyStored(old, at("data/default/t"));
    assertThatIOException().isThrownBy(() -> remembering.listStatus(at(STORE)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"strict", "periodic"})
  void theNewestLogCannotBeCutOrDropped(String mode) throws Exception {
    settings.put("shield.anchor.mode", mode);
    FileSystem fs = server();
    fs.mkdirs(at(LOGS));
    Path empty = saved(at(LOGS));
    log(fs, "1", 50);
    assertVerifies();
    cut(at(LOGS + "/1"), -1);
    if (mode.equals("periodic")) {
      await(() -> !run(RootCommands::check).problems().isEmpty());
    }
    assertRefused("has been cut");
    copyStored(empty, at(LOGS));
    assertRefused("expected generation");
  }

  @Test
  void aWriterIsFencedEvenIfTheStorageLetsItWriteOn() throws IOException {
    FSDataOutputStream paused = log(server(), "1", 3);
    // The master is shown a copy, whose lease it gets while the writer keeps its own file.
    Path copy = saved(at(LOGS));
    hdfs.fs.rename(at(LOGS), new Path("/saved/" + UUID.randomUUID()));
    copyStored(copy, at(LOGS));
    FileSystem master = server();
    assertThat(master.rename(at(LOGS), at(LOGS + "-splitting"))).isTrue();
    assertThat(DFSTestUtil.readFile(master, at(LOGS + "-splitting/1"))).hasSize(400);
    paused.write(new byte[100]);
    assertThatIOException()
        .isThrownBy(paused::hflush)
        .withMessageContaining("taken from this writer");
  }

  @Test
  void anExistingRootIsAnchoredWhileServersWithoutTheAnchorGoOn() throws IOException {
    settings.clear();
    FileSystem unanchored = server();
    flush(unanchored, REGION, 1);
    Path old = saved(at(STORE));
    flush(unanchored, REGION, 2);
    anchor();
    assertRefused("no record");
    run(commands -> commands.accept("Turning the anchor on", false));
    flush(unanchored, REGION, 3);
    flush(unanchored, "data/default/new/" + hex(1), 4);
    assertThat(readAll(server())).hasSize(4);
    copyStored(old, at(STORE));
    assertRefused("expected generation");
  }

  @Test
  void aRootInFormat1IsRefusedUntilItIsUpgraded() throws IOException {
    DFSTestUtil.writeFile(hdfs.fs, at("empty"), "");
    assertRefused("shield upgrade");
    run(RootCommands::upgrade);
    assertThat(readAll(server())).containsOnlyKeys("empty");
  }
}
