package org.shieldkv.server;

import static io.grpc.Status.Code.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.server.Deployment.BOTH;
import static org.shieldkv.server.Deployment.STORE;
import static org.shieldkv.server.Deployment.addressOf;
import static org.shieldkv.server.Deployment.assertRefused;
import static org.shieldkv.server.Deployment.assertResolves;
import static org.shieldkv.server.Deployment.secret;
import static org.shieldkv.testing.Waiting.eventually;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.internal.Limits;
import org.shieldkv.client.internal.rpc.IssueReply;
import org.shieldkv.client.internal.rpc.IssueRequest;
import org.shieldkv.client.internal.rpc.Key;
import org.shieldkv.client.internal.rpc.KeysGrpc;
import org.shieldkv.client.internal.rpc.ResolveReply;
import org.shieldkv.client.internal.rpc.ResolveRequest;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** Who gets which key. */
class KeysTest extends ServiceTestCase {
  @BeforeEach
  void start() {
    service.startNew();
  }

  @Test
  void aKeyThatOneHostWasIssuedResolvesOnAnotherAfterARestart() {
    KeySource a = service.host("a");
    List<DataKey> keys = IntStream.range(0, 20).mapToObj(i -> a.issue(STORE)).toList();

    service.restart();

    KeySource b = service.host("b");
    keys.forEach(key -> assertResolves(b, key));
    assertThat(keys).map(key -> Arrays.toString(secret(key))).doesNotHaveDuplicates();
    assertResolves(b, a.issue(STORE));
  }

  @Test
  void nothingIsAllowedWithoutItsGrant() {
    ServiceAdmin admin = service.admin();
    DataKey key = service.host("a").issue(STORE);
    admin.grant("reader", STORE, Set.of(Right.READ));
    admin.grant("maker", STORE, Set.of(Right.CREATE));

    for (String host : List.of("stranger", "admin", "reader")) {
      assertRefused(Reason.KEY, () -> service.host(host).issue(STORE))
          .hasMessageContaining(host + " may not create");
    }
    for (String host : List.of("stranger", "admin", "maker")) {
      assertRefused(Reason.KEY, () -> assertResolves(service.host(host), key))
          .hasMessageContaining("may not read");
    }
    assertRefused(Reason.KEY, () -> service.host("a").issue("Orders"));
    assertResolves(service.host("reader"), service.host("maker").issue(STORE));

    admin.grant("Reader ", STORE, Set.of());
    assertRefused(Reason.KEY, () -> assertResolves(service.host("reader"), key));
  }

  @Test
  void aStarStandsForEveryHostOrStoreAndIsNoPattern() {
    ServiceAdmin admin = service.admin();
    admin.grant("*", STORE, Set.of(Right.READ));
    admin.grant("backup", "*", Set.of(Right.CREATE));

    assertResolves(service.host("anyone"), service.host("backup").issue(STORE));
    KeyId other = service.host("backup").issue("other").id();
    assertRefused(Reason.KEY, () -> service.host("anyone").resolve("other", other));
    assertRefused(Reason.ARGUMENT, () -> admin.grant("db-*", STORE, BOTH))
        .hasMessageContaining("no patterns");
    assertRefused(Reason.ARGUMENT, () -> admin.revokeHost("*"));
  }

  @Test
  void oneStoresKeyIdIsRefusedForAnotherEvenWithAGrantThere() {
    service.admin().grant("c", "payroll", BOTH);
    KeyId id = service.host("a").issue(STORE).id();

    assertRefused(Reason.KEY, () -> service.host("c").resolve("payroll", id))
        .hasMessageContaining("not issued for store \"payroll\"");
  }

  @Test
  void aBatchAnswersEachIdByItselfAndNoChangedIdResolves() {
    ManagedChannel a = service.connect("a");
    IssueReply issued = issue(a, Limits.MAX_BATCH);
    ResolveRequest.Builder request = ResolveRequest.newBuilder().setStore(STORE);
    for (int i = 0; i < issued.getKeysCount(); i++) {
      byte[] id = issued.getKeys(i).getId().toByteArray();
      if (i < id.length) {
        id[i] ^= 2;
      } else if (i < 2 * id.length) {
        id = Arrays.copyOf(id, i == id.length ? KeyId.MAX_BYTES : i - id.length);
      }
      request.addItemsBuilder().setId(ByteString.copyFrom(id));
    }

    ResolveReply reply = KeysGrpc.newBlockingStub(a).resolve(request.build());

    assertThat(issued.getKeysList())
        .map(Key::getSecret)
        .hasSize(Limits.MAX_BATCH)
        .doesNotHaveDuplicates();
    for (int i = 0; i < issued.getKeysCount(); i++) {
      boolean changed = i < 2 * issued.getKeys(i).getId().size();
      assertThat(reply.getResults(i).getSecret())
          .isEqualTo(changed ? ByteString.EMPTY : issued.getKeys(i).getSecret());
      assertThat(reply.getResults(i).hasRefusal()).isEqualTo(changed);
    }
    assertThat(reply.getResultsList()).anyMatch(ResolveReply.Result::hasSecret);
  }

  @Test
  void aRevokedHostIsRefusedAtOnceOnItsOpenConnectionEvenInACallThatItHadBegun() {
    ManagedChannel a = service.connect("a");
    ClientCall<IssueRequest, IssueReply> begun =
        a.newCall(KeysGrpc.getIssueMethod(), CallOptions.DEFAULT);
    CompletableFuture<Status> outcome = new CompletableFuture<>();
    begun.start(
        new ClientCall.Listener<>() {
          @Override
          public void onClose(Status status, Metadata trailers) {
            outcome.complete(status);
          }
        },
        new Metadata());
    begun.request(1);
    issue(a, 1);
    ServiceAdmin admin = service.admin();
    admin.grant("*", "*", BOTH);

    admin.revokeHost("A");

    assertStatus(PERMISSION_DENIED, () -> issue(a, 1)).hasMessageContaining("Host a is revoked");
    begun.sendMessage(IssueRequest.newBuilder().setStore(STORE).setCount(1).build());
    begun.halfClose();
    assertThat(outcome.join().getCode()).isEqualTo(PERMISSION_DENIED);
    issue(service.connect("b"), 1);
    service.restart();
    assertRefused(Reason.KEY, () -> service.host("a").issue(STORE));
    admin.reinstateHost("a");
    service.host("a").issue(STORE);
  }

  @Test
  void runningHostsFollowRevocationsAndRotationsByThemselves() throws Exception {
    KeySource a = service.open(service.settingsOf("a").set("shield.key.spares", "255"));
    KeySource b = service.host("b");
    DataKey leaked = a.issue(STORE);
    DataKey good = a.issue(STORE);
    assertResolves(b, good);
    ServiceAdmin admin = service.admin();

    admin.revokeKey(leaked.id().fingerprint());
    admin.revokeHost("b");
    admin.activate(admin.addVersion().number());

    eventually(
        () ->
            assertRefused(Reason.KEY, () -> assertResolves(a, leaked))
                .hasMessageContaining("revoked in the key service"));
    eventually(() -> assertRefused(Reason.KEY, () -> assertResolves(b, good)));
    assertThat(KeyOrigin.of(a.issue(STORE).id()).masterVersion()).hasValue(2);
    assertResolves(a, good);
  }

  @Test
  void aHostStartsWhileTheServiceIsDownAndGoesOnWhenItIsUp() {
    service.server.close();
    KeySource a = service.open(service.settingsOf("a").set("shield.service.timeout", "1s"));
    KeySource patient = service.open(service.settingsOf("b").set("shield.service.timeout", "60s"));
    CompletableFuture<DataKey> waiting = CompletableFuture.supplyAsync(() -> patient.issue(STORE));

    assertRefused(Reason.UNAVAILABLE, () -> a.issue(STORE))
        .hasMessageContainingAll(addressOf(service.server), "refused");
    service.restart();

    assertResolves(a, waiting.join());
  }

  @Test
  void closingAHostEndsItsWait() throws Exception {
    service.server.close();
    KeySource a = service.open(service.settingsOf("a").set("shield.service.timeout", "60s"));
    CompletableFuture<Void> waiting =
        CompletableFuture.runAsync(() -> assertRefused(Reason.CLOSED, () -> a.issue(STORE)));
    Thread.sleep(200);

    a.close();

    assertThat(waiting).succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  void aReplicaThatHangsCostsOnlyAPartOfTheTimeout() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      ShieldSettings.Builder settings = service.settingsOf("a").set("shield.service.timeout", "3s");
      settings.service("127.0.0.1:" + silent.getLocalPort(), addressOf(service.server));

      // Each starts at a random replica.
      List<CompletableFuture<DataKey>> keys =
          Stream.generate(() -> service.open(settings))
              .limit(6)
              .map(
                  host ->
                      CompletableFuture.supplyAsync(
                          () -> host.issue(STORE), task -> new Thread(task).start()))
              .toList();

      KeySource b = service.host("b");
      keys.forEach(key -> assertResolves(b, key.join()));
    }
  }

  @Test
  void keysOfAPreviousServiceResolveDuringAMove() throws Exception {
    try (Deployment old = new Deployment(temp.resolve("old")).startNew()) {
      DataKey key = old.host("a").issue(STORE);
      Path previous =
          Files.writeString(
              temp.resolve("old/host"),
              "shield.tls.certificate=pki/a.pem\nshield.tls.key.file=pki/a.key\nshield.tls.ca=pki/ca.pem\nshield.service="
                  + addressOf(old.server));

      assertRefused(Reason.KEY, () -> assertResolves(service.host("a"), key))
          .hasMessageContaining("another key service");
      KeySource both =
          service.open(service.settingsOf("a").set("shield.key.previous", previous.toString()));
      assertResolves(both, key);
      assertResolves(service.host("b"), both.issue(STORE));
    }
  }
}
