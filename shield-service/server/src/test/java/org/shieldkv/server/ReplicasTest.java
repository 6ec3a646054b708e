package org.shieldkv.server;

import static io.grpc.Status.Code.PERMISSION_DENIED;
import static io.grpc.Status.Code.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.server.Deployment.BOTH;
import static org.shieldkv.server.Deployment.STORE;
import static org.shieldkv.server.Deployment.assertRefused;
import static org.shieldkv.server.Deployment.assertResolves;
import static org.shieldkv.testing.Waiting.eventually;

import com.google.protobuf.ByteString;
import io.grpc.ManagedChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.internal.JobCalls;
import org.shieldkv.client.internal.rpc.AnchorSlot;
import org.shieldkv.client.internal.rpc.AnchorsGrpc;
import org.shieldkv.client.internal.rpc.JobTicket;
import org.shieldkv.client.internal.rpc.JobsGrpc;
import org.shieldkv.client.internal.rpc.KeysGrpc;
import org.shieldkv.client.internal.rpc.ReplaceAnchorRequest;
import org.shieldkv.client.internal.rpc.ResolveRequest;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.server.internal.keys.state.StateCipher;

/** Two replicas over a real ZooKeeper. */
@Tag("extended")
class ReplicasTest extends ServiceTestCase {
  private static final String STATE = "/apps/shield/state";

  private TestingServer zooKeeper;
  private CuratorFramework nodes;
  private ServiceAdmin adminOfFirst;
  private ManagedChannel aOnFirst;

  @Test
  void bothReplicasKeepTheSameAnchorRecords() {
    AnchorSlot slot = AnchorSlot.newBuilder().setStore(STORE).setName("db").build();
    AnchorsGrpc.AnchorsBlockingStub first = AnchorsGrpc.newBlockingStub(aOnFirst);
    AnchorsGrpc.AnchorsBlockingStub second = AnchorsGrpc.newBlockingStub(service.connect("a"));
    ByteString record = ByteString.EMPTY;
    for (AnchorsGrpc.AnchorsBlockingStub replica : List.of(first, first, second, first, second)) {
      assertThat(replica.read(slot).getRecord()).isEqualTo(record);
      ReplaceAnchorRequest.Builder update =
          ReplaceAnchorRequest.newBuilder().setSlot(slot).setExpected(record);
      record = record.concat(ByteString.copyFromUtf8("x"));
      assertThat(replica.replace(update.setNext(record).build()).getReplaced()).isTrue();
      assertThat(first.replace(update.build()).getReplaced()).isFalse();
    }
  }

  @Test
  void aHostCanAnchorItsDatabaseInTheSameZooKeeper() throws Exception {
    ShieldSettings settings =
        service
            .settingsOf("a")
            .store(STORE)
            .anchor("zk://" + zooKeeper.getConnectString() + "/hosts")
            .build();
    try (ShieldEnv shield = ShieldEnv.open(settings);
        Options options = shield.applyTo(new Options().setCreateIfMissing(true), "orders");
        RocksDB db = RocksDB.open(options, temp.resolve("db").toString())) {
      db.put(new byte[1], new byte[1]);
      db.syncWal();

      assertThat(
              shield
                  .anchorOf(temp.resolve("db").toString())
                  .named("orders")
                  .status()
                  .orElseThrow()
                  .logBytes())
          .isPositive();
      assertRefused(
          Reason.ROLLBACK,
          () -> shield.anchorOf(temp.resolve("wiped").toString()).named("orders").status());
    }
  }

  /** New hosts go to the second. */
  @BeforeEach
  void start() throws Exception {
    Map<String, Object> loopback = Map.of("clientPortAddress", "127.0.0.1");
    zooKeeper =
        new TestingServer(
            new InstanceSpec(
                temp.resolve("zk").toFile(), -1, -1, -1, false, -1, -1, -1, loopback, "127.0.0.1"),
            true);
    nodes = CuratorFrameworkFactory.newClient(zooKeeper.getConnectString(), new RetryOneTime(100));
    nodes.start();
    service.serverSettings.set(
        "shield.server.zookeeper", "zk://" + zooKeeper.getConnectString() + "/apps/shield");
    ShieldServer.initialize(service.serverSettings.build());
    service.start();
    adminOfFirst = service.admin();
    adminOfFirst.grant("*", STORE, BOTH);
    aOnFirst = service.connect("a");
    service.start();
  }

  @AfterEach
  void stopZooKeeper() throws Exception {
    service.close();
    nodes.close();
    zooKeeper.close();
  }

  @Test
  void whenAChangeReturnsFromOneReplicaTheOtherObeysIt() {
    ManagedChannel aOnSecond = service.connect("a");
    issue(aOnSecond, 1);

    adminOfFirst.revokeHost("a");
    assertThatThrownBy(() -> issue(aOnSecond, 1))
        .hasMessageMatching("(PERMISSION_DENIED|UNAVAILABLE).*");
    assertRefused(Reason.KEY, () -> service.host("a").issue(STORE));

    adminOfFirst.activate(adminOfFirst.addVersion().number());
    assertThat(KeyOrigin.of(service.host("b").issue(STORE).id()).masterVersion()).hasValue(2);
  }

  @Test
  void aJobThatEndsOnOneReplicaIsOverOnTheOther() throws Exception {
    adminOfFirst.grant("w", STORE, Set.of(Right.COMPACT));
    KeyId input = service.host("b").issue(STORE).id();
    try (JobCalls primary = new JobCalls(service.settingsOf("a").build());
        JobCalls worker = new JobCalls(service.settingsOf("w").build())) {
      JobTicket ticket = primary.open(STORE, "w", List.of(input), new byte[1], Deployment.DAY);
      worker.keysOf(ticket).resolve(STORE, input).close();

      eventually(() -> JobsGrpc.newBlockingStub(aOnFirst).end(ticket));

      assertRefused(Reason.KEY, () -> worker.keysOf(ticket).resolve(STORE, input))
          .hasMessageContaining("has ended");
    }
  }

  @Test
  void changesOnBothAtOnceAreAllKept() {
    List<ServiceAdmin> admins = List.of(adminOfFirst, service.admin());

    IntStream.range(0, 16)
        .mapToObj(
            i ->
                CompletableFuture.runAsync(
                    () -> admins.get(i % 2).revokeHost("host" + i),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(adminOfFirst.status().revokedHosts()).hasSize(16);
  }

  @Test
  void aOneTimeKeyFromOneReplicaIsRefusedByTheOtherUntilARegrant() throws Exception {
    KeyId id = service.host("b").issue(STORE).id();
    adminOfFirst.setOneTime(STORE, true);
    KeysGrpc.KeysBlockingStub first = KeysGrpc.newBlockingStub(aOnFirst);
    KeysGrpc.KeysBlockingStub second = KeysGrpc.newBlockingStub(service.connect("a"));
    ResolveRequest request = resolving(id, Entropy.bytes(32)).build();
    ResolveRequest another = resolving(id, Entropy.bytes(32)).build();

    eventually(() -> assertThat(first.resolve(request).getResults(0).hasSecret()).isTrue());
    eventually(() -> assertThat(second.resolve(request).getResults(0).hasSecret()).isTrue());
    eventually(() -> assertThat(second.resolve(another).getResults(0).hasRefusal()).isTrue());

    adminOfFirst.regrant("a", STORE);
    eventually(() -> assertThat(nodes.getChildren().forPath("/apps/shield/once")).isEmpty());
    eventually(() -> assertThat(second.resolve(another).getResults(0).hasSecret()).isTrue());
  }

  @Test
  void aReplicaThatIsCutOffFromZooKeeperServesNothingUntilItIsBack() throws Exception {
    DataKey key = service.host("a").issue(STORE);

    zooKeeper.stop();
    // A replica trusts its state for a second. However late the next line runs, it must hold.
    Thread.sleep(1100);

    assertStatus(UNAVAILABLE, () -> issue(aOnFirst, 1))
        .hasMessageContaining("cannot confirm its state");
    zooKeeper.restart();
    assertResolves(service.open(service.settingsOf("b").set("shield.service.timeout", "60s")), key);
  }

  @Test
  void anOlderStateInZooKeeperIsNotObeyed() throws Exception {
    byte[] older = nodes.getData().forPath(STATE);
    adminOfFirst.revokeHost("a");
    byte[] newer = nodes.getData().forPath(STATE);

    nodes.setData().forPath(STATE, older);

    eventually(
        () ->
            assertStatus(UNAVAILABLE, () -> issue(aOnFirst, 1)).hasMessageContaining("older one"));
    nodes.setData().forPath(STATE, newer);
    eventually(() -> assertStatus(PERMISSION_DENIED, () -> issue(aOnFirst, 1)));
  }

  @Test
  void zooKeeperHoldsNoKeyAndNoName() throws Exception {
    byte[] stored = nodes.getData().forPath(STATE);
    try (KeySource own = service.serverSettings.build().openKeySource()) {
      ByteString master =
          new StateCipher(own).open(ByteString.copyFrom(stored), "It").getMasters(0).getKey();

      assertThat(master.size()).isEqualTo(32);
      assertThat(new String(stored, ISO_8859_1)).doesNotContain(master.toString(ISO_8859_1), STORE);
    }
  }

  @Test
  void aPasswordKeepsOtherClientsOut() throws Exception {
    Path password = Files.writeString(temp.resolve("password"), "horse\r\n");
    service.serverSettings.set(
        "shield.server.zookeeper", zooKeeper.getConnectString() + "/apps/private");
    ShieldSettings without = service.serverSettings.build();
    ShieldServer.initialize(
        service
            .serverSettings
            .set("shield.server.zookeeper.password.file", password.toString())
            .build());

    service.start();

    assertThat(service.admin().status().generation()).isOne();
    assertThatThrownBy(() -> nodes.delete().forPath("/apps/private/state"))
        .isInstanceOf(KeeperException.NoAuthException.class);
    assertRefused(Reason.SETTINGS, () -> ShieldServer.start(without).close())
        .hasMessageContaining("password.file");
  }
}
