package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.testing.Waiting.eventually;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.client.Batch;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.internal.files.PrivateFiles;

/** The whole server on each index that needs no cluster. */
class ValueLogStoreTest extends StoreTestCase {
  @ParameterizedTest
  @ValueSource(strings = {"rocksdb", "mvstore", "trusted"})
  void policiesHoldAKillLosesNothingAndOldValueLogsAreRefused(String index) throws Exception {
    store.settings.put("shield.server.index", index);
    store.settings.put("shield.server.values", temp.resolve("values").toString());
    store.settings.put("shield.server.cache.bytes", "1m");
    if (index.equals("trusted")) {
      store.settings.put("shield.trusted.dir", store.settings.remove("shield.anchor"));
    }
    GuardedStore owner = store.startWithLabels(true);
    store.copy("values", "old-values");
    AtomicInteger acknowledged = new AtomicInteger();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; ; acknowledged.set(++i)) {
                Batch batch = new Batch().put(bytes("hidden" + i), bytes("Lisbon"), "secret");
                for (int j = 0; j < 100; j++) {
                  batch.put(bytes("customer/" + i + "/" + j), bytes("Lisbon"), "plans");
                }
                owner.write(batch);
              }
            });
    eventually(() -> assertThat(acknowledged.get()).isGreaterThan(30));
    store.server.kill();
    assertThatThrownBy(writer::join).hasMessageContaining("unavailable");

    store.start(false);
    assertThat(store.as("alice").scan(null, null).count())
        .isIn(acknowledged.get() * 100L, acknowledged.get() * 100L + 100);
    assertDenied(() -> get(store.as("alice"), "hidden0"));
    assertDenied(() -> get(store.as("bob"), "customer/0/0"));
    store.server.close();
    for (String untrusted : List.of("values", "data/db/index")) {
      for (Path file : PrivateFiles.list(temp.resolve(untrusted))) {
        assertThat(Files.readString(file, ISO_8859_1))
            .doesNotContain("customer/", "Lisbon", "plans");
      }
    }

    store.copy("old-values", "values");
    assertDoesNotStart(index.equals("trusted") ? "is missing, cut or altered" : "expected");
  }
}
