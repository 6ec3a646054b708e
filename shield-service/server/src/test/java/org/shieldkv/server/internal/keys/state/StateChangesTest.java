package org.shieldkv.server.internal.keys.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.rpc.Change;
import org.shieldkv.client.internal.rpc.Grant;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.keys.KeySource;
import org.shieldkv.server.internal.stored.State;

class StateChangesTest {
  private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

  private State state = StateChanges.first(START);

  @Test
  void aVersionCanBeRetiredOnceNoSpareKeyUnderItCanBeLeftAndDestroyedThirtyDaysLater() {
    apply(Change.newBuilder().setAddVersion(2), START);
    apply(Change.newBuilder().setActivateVersion(2), START.plusSeconds(100));
    Instant safe = START.plusSeconds(100).plus(Duration.ofHours(25));
    Change.Builder retire = Change.newBuilder().setRetire(Change.Retire.newBuilder().setVersion(1));

    assertThatThrownBy(() -> apply(retire, safe.minusSeconds(1)))
        .hasMessageContaining(safe.toString());
    apply(retire, safe);
    assertThat(state.getMasters(0).getKey()).hasSize(32);

    Instant allowed = safe.plus(Duration.ofDays(30));
    Change.Builder destroy =
        Change.newBuilder().setDestroy(Change.Destroy.newBuilder().setVersion(1));
    apply(retire, safe.plusSeconds(60));
    assertThatThrownBy(() -> apply(destroy, allowed.minusSeconds(1)))
        .hasMessageContaining(allowed.toString());
    apply(destroy, allowed);
    assertThat(state.getMasters(0).getKey()).isEmpty();
  }

  @Test
  void aRepeatedRequestAddsNoSecondVersionAndKeepsTheKey() {
    apply(Change.newBuilder().setAddVersion(2), START);
    List<State.Master> masters = state.getMastersList();

    apply(Change.newBuilder().setAddVersion(2), START);

    assertThat(state.getMastersList()).hasSize(2).isEqualTo(masters);
  }

  @Test
  void aStateFullOfGrantsStillTakesRevocationsAndRemovals() {
    State.Builder full = state.toBuilder();
    for (int i = 0; i < StateChanges.MAX_BYTES / 200; i++) {
      full.addGrantsBuilder().setHost("host" + i).setStore("s".repeat(200)).setMayRead(true);
    }
    state =
        full.addGrants(State.Rights.newBuilder().setHost("a").setStore("s").setMayRead(true))
            .build();
    Grant.Builder grant = Grant.newBuilder().setHost("b").setStore("s").setMayRead(true);

    assertThatThrownBy(() -> apply(Change.newBuilder().setGrant(grant), START))
        .hasMessageContaining("640 KiB");
    apply(Change.newBuilder().setRevokeHost("a"), START);
    apply(Change.newBuilder().setGrant(grant.setHost("a").setMayRead(false)), START);
    assertThat(state.getRevokedHostsList()).containsExactly("a");
    assertThat(state.getGrantsCount()).isEqualTo(StateChanges.MAX_BYTES / 200);
  }

  @Test
  void aNewerFormatIsRefused() {
    try (KeySource keys = ShieldSettings.builder().key(Entropy.bytes(32)).build().openKeySource()) {
      assertThatThrownBy(() -> new StateCipher(keys).seal(state.toBuilder().setFormat(3).build()))
          .hasMessageContaining("newer SHIELD");
    }
  }

  private void apply(Change.Builder change, Instant now) {
    state = StateChanges.apply(state, change.build(), now);
  }
}
