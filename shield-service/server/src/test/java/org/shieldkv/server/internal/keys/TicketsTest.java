package org.shieldkv.server.internal.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.server.internal.keys.state.StateChanges;
import org.shieldkv.server.internal.keys.state.StateSnapshot;
import org.shieldkv.server.internal.keys.storage.StateConfig;
import org.shieldkv.server.internal.keys.storage.StateStorage;
import org.shieldkv.server.internal.stored.TicketTerms;

class TicketsTest {
  @Test
  void anEndedJobIsRememberedUntilWellAfterItWouldHaveExpired(@TempDir Path folder) {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    StateSnapshot state = new StateSnapshot(StateChanges.first(now.get()));
    try (StateStorage storage =
        StateStorage.open(new StateConfig(Optional.empty(), Optional.of(folder)))) {
      Tickets tickets = new Tickets(storage, now::get, Runnable::run);
      TicketTerms terms =
          tickets.read(state, tickets.issue(state, TicketTerms.newBuilder(), -1)).orElseThrow();
      assertThat(tickets.isOver(terms)).isFalse();
      tickets.end(terms);

      now.set(now.get().plus(Duration.ofHours(26)));
      tickets.dropExpired();
      assertThat(storage.sections()).hasSize(1);
      now.set(now.get().plus(Duration.ofHours(1)));
      tickets.dropExpired();

      assertThat(storage.sections()).isEmpty();
      assertThat(tickets.isOver(terms)).isTrue();
    }
  }
}
