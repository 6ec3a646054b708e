package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.proofs.Digest;
import org.shieldkv.proofs.Query;
import org.shieldkv.proofs.Verifier;

class ProofsTest extends StoreTestCase {
  private static final Query ALL = Query.range(null, null);

  private GuardedStore owner;
  private Verifier verifier;

  private void start(boolean apart) throws Exception {
    store.settings.put("shield.server.proofs", "true");
    owner = store.startWithLabels(apart);
    verifier = new Verifier(owner.digestKey(), Deployment.STORE + "/guarded");
  }

  private List<String> proved(Digest digest, Query query) {
    return digest.check(query, owner.prove(digest.sequence(), query)).records().stream()
        .map(record -> new String(record.key(), UTF_8) + "=" + new String(record.value(), UTF_8))
        .toList();
  }

  @Test
  void answersAreProvedInPlaintextThroughAKillAndAMergeOfLabels() throws Exception {
    start(true);
    put(owner, "a", "1", "plans");
    put(owner, "b", "1", "secret");
    Digest first = verifier.refresh(owner::digest);
    put(owner, "a", "2", "open");
    owner.delete(bytes("b"));
    put(owner, "c", "2", "secret");
    put(owner, "large", "v".repeat(5000), "open");
    owner.mergeLabels("secret", "plans");

    store.server.kill();
    store.start(false);
    Digest second = verifier.refresh(owner::digest);

    assertThat(proved(first, ALL)).containsExactly("a=1", "b=1");
    assertThat(proved(second, ALL)).containsExactly("a=2", "c=2", "large=" + "v".repeat(5000));
    assertThat(proved(second, ALL.at(first.time()).limit(1))).containsExactly("a=1");
    assertThat(get(owner, "c")).isEqualTo("2");
    assertFails(Reason.CONFLICT, "does not have digest", () -> owner.prove(99, ALL));
  }

  @Test
  void aCallerWhoMayNotReadEveryLabelGetsNoProofAndNoDigest() throws Exception {
    start(false);
    put(owner, "a", "1", "open");
    long sequence = verifier.refresh(owner::digest).sequence();
    GuardedStore alice = store.as("alice");

    assertThat(get(alice, "a")).isEqualTo("1");
    assertDenied(() -> alice.prove(sequence, Query.key(bytes("a"))));
    assertDenied(() -> alice.digest(new byte[0]));
  }

  @Test
  void aRefusedProofIsOneEventInRangersAudit() throws Exception {
    Path events = Path.of(store.settings.get("shield.server.dir"), "events");
    String destination =
        """
        xasecure.audit.destination.file=true
        xasecure.audit.destination.file.queue=none
        xasecure.audit.destination.file.dir=""";
    store.settings.put(
        "shield.ranger.audit",
        Files.writeString(temp.resolve("ranger-audit"), destination + events).toString());
    start(false);
    long sequence = verifier.refresh(owner::digest).sequence();

    assertDenied(() -> store.as("alice").prove(sequence, ALL));
    store.server.close();

    try (Stream<Path> files = Files.walk(events)) {
      assertThat(Files.readAllLines(files.filter(Files::isRegularFile).findFirst().orElseThrow()))
          .filteredOn(event -> event.contains("\"reqUser\":\"alice\""))
          .singleElement(STRING)
          .contains("\"result\":0");
    }
  }

  @Test
  void aStoreKeepsTheKindThatItWasMadeAs() throws Exception {
    start(false);
    store.server.close();
    store.settings.remove("shield.server.proofs");
    assertDoesNotStart("made with shield.server.proofs=true");

    store.settings.put("shield.server.dir", temp.resolve("other").toString());
    store.settings.put("shield.anchor", temp.resolve("other-anchor").toString());
    store.start(false);
    assertFails(Reason.SETTINGS, "shield.server.proofs", () -> store.as("bob").digestKey());
    store.server.close();
    store.settings.put("shield.server.proofs", "true");
    assertDoesNotStart("made without proofs");
    store.settings.put("shield.server.index", "mvstore");
    assertDoesNotStart("no effect with shield.server.index");
  }
}
