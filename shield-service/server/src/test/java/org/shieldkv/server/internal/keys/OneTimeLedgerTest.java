package org.shieldkv.server.internal.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.keys.KeyId;
import org.shieldkv.server.internal.keys.state.StateChanges;
import org.shieldkv.server.internal.keys.state.StateSnapshot;
import org.shieldkv.server.internal.keys.storage.StateConfig;
import org.shieldkv.server.internal.keys.storage.StateStorage;

class OneTimeLedgerTest {
  @Test
  void aReceiptIsGoodForAnHour(@TempDir Path folder) {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    StateSnapshot state =
        new StateSnapshot(StateChanges.first(now.get()).toBuilder().addOneTimeStores("s").build());
    byte[] note = OneTimeLedger.note(state, "a", "s");
    KeyId id = state.issue("s", note).id();
    byte[] receipt = Entropy.bytes(32);
    StateConfig settings = new StateConfig(Optional.empty(), Optional.of(folder));
    try (StateStorage storage = StateStorage.open(settings)) {
      OneTimeLedger ledger = new OneTimeLedger(storage, now::get, Runnable::run);
      assertThat(ledger.claim(state, "b", "s", id, note, receipt)).isTrue();
      now.set(now.get().plus(Duration.ofHours(1)));
      ledger.dropDeadSections(state);
      assertThat(ledger.claim(state, "b", "s", id, note, receipt)).isTrue();
      now.set(now.get().plusSeconds(1));
      assertThat(ledger.claim(state, "b", "s", id, note, receipt)).isFalse();
      assertThat(ledger.claim(state, "c", "s", id, note, receipt)).isTrue();
    }
  }
}
