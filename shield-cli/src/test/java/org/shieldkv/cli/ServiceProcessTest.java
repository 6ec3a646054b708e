package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.shieldkv.testing.Waiting.eventually;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.rocksdb.ShieldEnv;

/** The service and ZooKeeper as processes, which are killed under open databases. */
@Timeout(400)
@Tag("extended")
class ServiceProcessTest extends ServiceTestCase {
  private static final byte[] VALUE = new byte[1000];

  @Test
  void aDatabaseRidesOutTheServiceBeingDownAtFirstStartAndLater() throws Exception {
    int port = freePorts(1)[0];
    serverSettings("server", "shield.server.dir=state", "shield.server.listen=" + port);
    pointAt(port);
    ok("service init --config ~/server");
    ShieldSettings warm = warm("shield.service.timeout=2s");
    String database = temp.resolve("db").toString();
    Process server;
    try (ShieldEnv shield = ShieldEnv.open(warm);
        Options options = shield.applyTo(new Options().setCreateIfMissing(true))) {
      assertUnavailable(catchThrowable(() -> RocksDB.open(options, database).close()));
      server = serve("server");
      ok("service grant a default create,read");
      eventually(
          () -> {
            try (RocksDB db = RocksDB.open(options, database)) {
              db.put(bytes(0), VALUE);
            }
          });
    }
    kill(server);
    shield(Exit.UNAVAILABLE, "get ~/db 0 --config ~/" + hasty());

    int written = 1;
    try (ShieldEnv shield = ShieldEnv.open(warm);
        // With few memtables, a flush that is the first to lack a key would stall the writer
        // instead.
        Options options =
            shield.applyTo(
                new Options().setWriteBufferSize(64 << 10).setMaxWriteBufferNumber(1000));
        RocksDB db = RocksDB.open(options, database)) {
      Throwable failure = null;
      while (failure == null) {
        byte[] key = bytes(written);
        failure = catchThrowable(() -> db.put(key, VALUE));
        written += failure == null ? 1 : 0;
        assertThat(written).as("writes without a key service").isLessThan(100_000);
      }
      assertUnavailable(failure);
      assertHolds(db, written);

      server = serve("server");
      byte[] next = bytes(written++);
      eventually(() -> db.put(next, VALUE));
      eventually(db::compactRange);
    }

    assertColdHostReads(written);
    server.destroy();
    server.waitFor();
    assertThat(Files.readAllLines(temp.resolve("state/audit.log")))
        .last()
        .asString()
        .contains("stop");
  }

  @Test
  void noWriteAndNoKeyIsLostWithAReplicaAZooKeeperNodeOrAllOfThem() throws Exception {
    int[] ports = freePorts(11);
    List<Process> zooKeepers = startZooKeepers(ports);
    String ensemble =
        "shield.server.zookeeper=zk://127.0.0.1:%s,127.0.0.1:%s,127.0.0.1:%s/shield"
            .formatted(ports[0], ports[1], ports[2]);
    for (int i = 0; i < 2; i++) {
      serverSettings(
          "replica" + i,
          ensemble,
          "shield.server.listen=" + ports[9 + i],
          "shield.server.audit.file=audit" + i,
          "shield.service.timeout=60s");
    }
    ok("service init --config ~/replica0");
    List<Process> replicas = List.of(serve("replica0"), serve("replica1"));
    pointAt(ports[9], ports[10]);
    ok("service grant a default create,read");

    AtomicInteger written = new AtomicInteger();
    AtomicBoolean enough = new AtomicBoolean();
    try (ShieldEnv shield = ShieldEnv.open(extend("busy", "a", "shield.service.timeout=60s"));
        Options options =
            shield.applyTo(new Options().setCreateIfMissing(true).setWriteBufferSize(64 << 10));
        RocksDB db = RocksDB.open(options, temp.resolve("db").toString())) {
      CompletableFuture<Throwable> load =
          CompletableFuture.supplyAsync(() -> catchThrowable(() -> write(db, written, enough)));
      try {
        awaitManyNewFiles(written, load);
        kill(replicas.get(Files.readString(temp.resolve("audit0")).contains("\"issue\"") ? 0 : 1));
        awaitManyNewFiles(written, load);
        kill(zooKeepers.get(leaderOf(ports)));
        awaitManyNewFiles(written, load);
        extend("patient", "admin", "shield.service.timeout=60s");
        ok("service rotate --backup ~/backup --config ~/patient");
        awaitManyNewFiles(written, load);
      } finally {
        enough.set(true);
        load.join();
      }
      assertThat(load.join()).isNull();
    }
    assertThat(ok("status ~/db")).contains("v1", "v2");

    killAll();
    MoreFiles.deleteRecursively(temp.resolve("zookeeper"), RecursiveDeleteOption.ALLOW_INSECURE);
    serverSettings("rebuilt", "shield.server.dir=state", "shield.server.listen=" + ports[9]);
    ok("service restore ~/backup --config ~/rebuilt");
    serve("rebuilt");
    assertThat(ok("service status")).containsPattern("2 +active");
    assertColdHostReads(written.get());
  }

  private static void write(RocksDB db, AtomicInteger written, AtomicBoolean enough)
      throws Exception {
    while (!enough.get()) {
      db.put(bytes(written.get()), VALUE);
      if (written.incrementAndGet() % 10 == 0) {
        Thread.sleep(1);
      }
    }
  }

  /** Far more than the keys in hand: a memtable holds about sixty records, and takes two keys. */
  private static void awaitManyNewFiles(AtomicInteger written, CompletableFuture<Throwable> load)
      throws Exception {
    int goal = written.get() + 2000;
    eventually(() -> assertThat(written.get() >= goal || load.isDone()).isTrue());
    assertThat(load.getNow(null)).isNull();
  }

  private void assertColdHostReads(int count) throws Exception {
    ok("service grant b default read");
    ok("verify ~/db --config ~/b");
    try (ShieldEnv shield = ShieldEnv.open(temp.resolve("b"));
        Options options = shield.applyTo(new Options());
        RocksDB db = RocksDB.openReadOnly(options, temp.resolve("db").toString())) {
      assertHolds(db, count);
    }
  }

  private static void assertHolds(RocksDB db, int count) throws RocksDBException {
    for (int i = 0; i < count; i++) {
      assertThat(db.get(bytes(i))).isEqualTo(VALUE);
    }
  }

  private static void assertUnavailable(Throwable failure) {
    assertThat(failure)
        .isInstanceOf(RocksDBException.class)
        .hasMessageContaining("The key service is unavailable");
    assertThat(ShieldEnv.reasonOf((RocksDBException) failure)).contains(Reason.UNAVAILABLE);
  }

  private String hasty() throws IOException {
    extend("hasty", "a", "shield.service.timeout=200ms");
    return "hasty";
  }

  private Process serve(String settings) throws Exception {
    Path output = temp.resolve(settings + ".out");
    Process server =
        java(
            output, Shield.class.getName(), "serve", "--config", temp.resolve(settings).toString());
    eventually(
        () ->
            assertThat(Files.readString(output).contains("Serving keys") || !server.isAlive())
                .isTrue());
    assertThat(output).content().contains("Serving keys");
    return server;
  }

  /** The first three ports are for clients, and the next six for the nodes among themselves. */
  private List<Process> startZooKeepers(int[] ports) throws IOException {
    StringBuilder common =
        new StringBuilder("tickTime=500\ninitLimit=60\nsyncLimit=20\nadmin.enableServer=false\n");
    for (int i = 0; i < 3; i++) {
      common.append(
          "server.%s=127.0.0.1:%s:%s;127.0.0.1:%s\n"
              .formatted(i + 1, ports[3 + i], ports[6 + i], ports[i]));
    }
    List<Process> nodes = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Path folder = Files.createDirectories(temp.resolve("zookeeper/" + i));
      Files.writeString(folder.resolve("myid"), Integer.toString(i + 1));
      Path config = Files.writeString(folder.resolve("zoo.cfg"), common + "dataDir=" + folder);
      nodes.add(
          java(
              folder.resolve("out"),
              "org.apache.zookeeper.server.quorum.QuorumPeerMain",
              config.toString()));
    }
    return nodes;
  }

  private static int leaderOf(int[] ports) throws IOException {
    for (int i = 0; i < 3; i++) {
      try (Socket node = new Socket(InetAddress.getLoopbackAddress(), ports[i])) {
        node.getOutputStream().write(bytes("srvr"));
        if (new String(node.getInputStream().readAllBytes(), UTF_8).contains("Mode: leader")) {
          return i;
        }
      }
    }
    throw new AssertionError("ZooKeeper has no leader");
  }

  private static int[] freePorts(int count) throws IOException {
    List<ServerSocket> sockets = new ArrayList<>();
    while (sockets.size() < count) {
      sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    }
    for (ServerSocket socket : sockets) {
      socket.close();
    }
    return sockets.stream().mapToInt(ServerSocket::getLocalPort).toArray();
  }
}
