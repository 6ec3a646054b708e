package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.server.Deployment.STORE;
import static org.shieldkv.server.Deployment.assertRefused;
import static org.shieldkv.server.Deployment.assertResolves;
import static org.shieldkv.server.Deployment.secret;
import static org.shieldkv.testing.Waiting.eventually;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.internal.rpc.KeysGrpc;
import org.shieldkv.client.internal.rpc.ResolveReply;
import org.shieldkv.client.internal.rpc.ResolveRequest;
import org.shieldkv.internal.cache.KeyCache;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** Stores that give a host each key once. */
class OneTimeTest extends ServiceTestCase {
  private ServiceAdmin admin;

  @BeforeEach
  void start() {
    admin = service.startNew().admin();
    admin.setOneTime(STORE, true);
  }

  @Test
  void aStolenCertificateGetsNoKeyThatItsHostHasHad() {
    DataKey key = withCache("a", "a").issue(STORE);
    assertResolves(withCache("b", "b"), key);
    service.restart();

    for (String host : List.of("a", "b")) {
      assertRefused(Reason.KEY, () -> assertResolves(withCache(host, "thief"), key))
          .hasMessageContainingAll("has had it", "regrant");
      assertResolves(withCache(host, host), key);
    }
  }

  @Test
  void aLostReplyCanBeAskedForAgainWithTheSameReceiptOnly() {
    DataKey key = withCache("a", "a").issue(STORE);
    KeysGrpc.KeysBlockingStub b = KeysGrpc.newBlockingStub(service.connect("b"));
    ResolveRequest request = resolving(key.id(), Entropy.bytes(32)).build();

    assertThat(b.resolve(request).getOnce()).isTrue();
    assertThat(b.resolve(request).getResults(0).getSecret().toByteArray()).isEqualTo(secret(key));
    assertThat(b.resolve(resolving(key.id(), Entropy.bytes(32)).build()).getResults(0).hasRefusal())
        .isTrue();
  }

  @Test
  void aHostThatDiedBeforeItStoredAKeyGetsItAgain() throws Exception {
    DataKey key = withCache("a", "a").issue(STORE);
    assertResolves(withCache("b", "b"), key);
    try (Stream<Path> files = Files.walk(temp.resolve("cache-b"))) {
      Files.delete(
          files
              .filter(file -> file.toString().endsWith(key.id().fingerprint()))
              .findFirst()
              .orElseThrow());
    }

    assertResolves(withCache("b", "b"), key);
  }

  @Test
  void ofRacingClaimsOneWins() {
    KeyId id = withCache("a", "a").issue(STORE).id();
    KeysGrpc.KeysFutureStub b = KeysGrpc.newFutureStub(service.connect("b"));

    var replies =
        IntStream.range(0, 16)
            .mapToObj(i -> b.resolve(resolving(id, Entropy.bytes(32)).build()))
            .toList();

    assertThat(replies)
        .map(reply -> reply.get().getResults(0))
        .filteredOn(ResolveReply.Result::hasSecret)
        .hasSize(1);
  }

  @Test
  void aRegrantIsForOneHostAndOneMoreTime() throws Exception {
    DataKey own = withCache("b", "lost").issue(STORE);
    DataKey fetched = withCache("a", "a").issue(STORE);
    assertResolves(withCache("b", "lost"), fetched);

    admin.regrant("b", STORE);

    eventually(() -> assertThat(temp.resolve("state/once")).isEmptyDirectory());
    for (DataKey key : List.of(own, fetched)) {
      assertResolves(withCache("b", "new"), key);
      assertRefused(Reason.KEY, () -> assertResolves(withCache("b", "thief"), key));
    }
    assertRefused(Reason.KEY, () -> assertResolves(withCache("a", "thief"), fetched));
  }

  @Test
  void afterARestoreAHostGetsEvenItsOwnKeysOnceMore() {
    admin.backup(temp.resolve("backup"));
    DataKey key = withCache("a", "lost").issue(STORE);
    service.serverSettings.set("shield.server.dir", temp.resolve("restored").toString());
    ShieldServer.restore(service.serverSettings.build(), temp.resolve("backup"));
    service.restart();

    assertResolves(withCache("a", "new"), key);
    assertRefused(Reason.KEY, () -> assertResolves(withCache("a", "thief"), key));
  }

  @Test
  void aHostWithoutACacheGetsNoKeyThatItWouldLose() {
    DataKey key = withCache("a", "a").issue(STORE);

    assertRefused(Reason.CONFLICT, () -> service.host("b").issue(STORE))
        .hasMessageContaining("shield.cache.dir");
    assertRefused(Reason.CONFLICT, () -> assertResolves(service.host("b"), key));
    assertResolves(withCache("b", "b"), key);
  }

  @Test
  void aKeyFromBeforeItWasTurnedOnComesOnceMoreAndTurningItOffEndsIt() {
    admin.setOneTime(STORE, false);
    assertRefused(Reason.CONFLICT, () -> admin.regrant("a", STORE));
    DataKey key = service.host("a").issue(STORE);
    admin.setOneTime(STORE, true);

    assertResolves(withCache("a", "a"), key);
    assertRefused(Reason.KEY, () -> assertResolves(withCache("a", "thief"), key));
    admin.setOneTime(STORE, false);
    assertResolves(service.host("a"), key);
  }

  private KeySource withCache(String host, String cache) {
    ShieldSettings.Builder settings =
        service.settingsOf(host).cacheDir(temp.resolve("cache-" + cache));
    settings.cachePassphrase("horse".toCharArray());
    KeyCache.open(settings.build(), Argon2Cost.FOR_TESTS).orElseThrow().close();
    return service.open(settings);
  }
}
