package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.testing.Waiting.eventually;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.Batch;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.client.internal.store.SeenFile;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.server.internal.store.Backends;

class StoreDurabilityTest extends StoreTestCase {
  @Test
  void aKilledServerLosesNothingThatItAcknowledged() throws Exception {
    GuardedStore owner = store.startWithLabels(true);
    AtomicInteger acknowledged = new AtomicInteger();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; ; acknowledged.set(++i)) {
                owner.createLabels(List.of("new-" + i));
                owner.write(
                    new Batch()
                        .put(bytes("a" + i), new byte[i * 500], "new-" + i)
                        .put(bytes("b" + i), bytes(i), "new-" + i));
                owner.mergeLabels("new-" + i, "plans");
              }
            });
    store.afterEdit(() -> store.ranger.admin.setAttributes("charlie", Map.of("SL", "0")));
    eventually(() -> assertThat(acknowledged.get()).isGreaterThan(20));
    store.server.kill();
    assertThatThrownBy(writer::join).hasMessageContaining("unavailable");
    store.start(false);

    GuardedStore alice = store.as("alice");
    for (int i = 0; i < acknowledged.get(); i++) {
      assertThat(alice.get(bytes("a" + i)).orElseThrow().value().length).isEqualTo(i * 500);
      assertThat(get(alice, "b" + i)).isEqualTo("" + i);
    }
    assertThat(get(owner, "a" + acknowledged) == null)
        .isEqualTo(get(owner, "b" + acknowledged) == null);
    assertDenied(() -> get(store.as("charlie"), "b0"));
  }

  @Test
  void noFileShowsAKeyAValueOrALabelAndLargeValuesAreInBlobs() throws Exception {
    GuardedStore owner = store.startWithLabels(false);
    put(owner, "customer/42", "Lisbon ".repeat(2000), "plans");
    store.restart();
    assertThat(get(store.as("alice"), "customer/42")).startsWith("Lisbon");
    store.server.close();

    List<Path> files = PrivateFiles.list(temp.resolve("data/db"));
    assertThat(files).anyMatch(file -> file.toString().endsWith(".blob"));
    for (Path file : files) {
      assertThat(Files.readString(file, ISO_8859_1))
          .doesNotContain("customer/42", "Lisbon", "secret", StoreDeployment.PAPER);
    }
  }

  @Test
  void restoredStateIsRefusedByTheAnchorAndElseByClients() throws Exception {
    put(store.startWithLabels(false), "k", "v", "plans");
    store.server.close();
    store.copy("data", "old-data");
    store.copy("anchor", "old-anchor");
    store.start(false);
    GuardedStore owner = store.as("owner");
    owner.moveLabel("plans", "closed");
    store.server.close();

    store.copy("old-data", "data");
    assertDoesNotStart("expected");

    store.copy("old-anchor", "anchor");
    store.start(false);
    // New policies raise the version past the one that the client has seen.
    store.afterEdit(() -> store.ranger.admin.setAttributes("bob", Map.of("SL", "7")));
    assertFails(
        Reason.ROLLBACK,
        "which this client has seen",
        () -> put(store.as("owner"), "x", "y", "open"));
    eventually(() -> assertFails(Reason.ROLLBACK, "but found version", () -> get(owner, "k")));
    assertThat(get(store.as("alice"), "x")).isNull();

    SeenFile.forget(StoreDeployment.parse(store.settingsOf("owner")));
    assertThat(get(store.as("owner"), "k")).isEqualTo("v");
  }

  @Test
  void anEmptiedStoreDoesNotStartAndANewOneIsNotTakenForTheOld() throws Exception {
    put(store.startWithLabels(false), "k", "v", "plans");
    store.server.close();
    Files.createDirectory(temp.resolve("empty"));
    store.copy("empty", "data");
    assertDoesNotStart("expected");

    store.copy("empty", "anchor");
    store.start(false);
    assertFails(Reason.ROLLBACK, "another store of that name", () -> get(store.as("owner"), "k"));
    Map<String, String> elsewhere = store.settingsOf("alice");
    elsewhere.put("shield.store", "other");
    assertFails(
        Reason.SETTINGS,
        "shield.store",
        () -> get(store.closing(GuardedStore.connect(StoreDeployment.parse(elsewhere))), "k"));
  }

  @Test
  void aServerThatACopyHasFencedStopsAnsweringReads() throws Exception {
    put(store.startWithLabels(false), "k", "old", "open");
    store.server.close();
    store.copy("data", "fork");
    store.start(false);
    GuardedStore ofFirst = store.as("alice");
    assertThat(get(ofFirst, "k")).isEqualTo("old");
    store.settings.put("shield.server.dir", temp.resolve("fork").toString());
    Backends.accept(StoreDeployment.parse(store.settings), "A copy takes over");
    store.movePorts();
    store.start(false);
    put(store.as("bob"), "k", "new", "open");

    eventually(() -> Deployment.assertRefused(Reason.ROLLBACK, () -> get(ofFirst, "k")));
    assertThat(get(store.as("bob"), "k")).isEqualTo("new");
  }

  @Test
  void aSecondServerOnOneFolderIsRefused() throws Exception {
    GuardedStore owner = store.startWithLabels(false);
    store.movePorts();

    assertDoesNotStart(StoreProcess.GRAMINE ? "9: " : "lock");
    put(owner, "k", "v", "open");
  }

  @Test
  void settingsThatWouldLeaveItUnguardedAreRefused() {
    store.settings.remove("shield.anchor");
    assertDoesNotStart("needs shield.anchor");
    store.settings.remove("shield.ranger.url");
    assertDoesNotStart("needs policies");

    Map<String, String> client = store.settingsOf("alice");
    client.remove("shield.enclave.unattested");
    assertFails(
        Reason.SETTINGS,
        "An unattested server is refused",
        () -> GuardedStore.connect(StoreDeployment.parse(client)));
  }
}
