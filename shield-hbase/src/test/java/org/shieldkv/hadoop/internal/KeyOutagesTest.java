package org.shieldkv.hadoop.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;

/** How a wait ends. The bundle's {@code KeyOutageIT} has a real HBase wait for a real service. */
@Timeout(60)
class KeyOutagesTest {
  private static final Duration PAUSE = Duration.ofMillis(1);

  private final KeyOutages patient = new KeyOutages(() -> true, Duration.ofHours(1), PAUSE);
  private final ShieldException outage = new ShieldException(Reason.UNAVAILABLE, "away");
  private final DataKey key = new DataKey(KeyId.of(new byte[] {1}), new byte[32]);

  @AfterEach
  void nobodyIsCountedAsWaiting() {
    assertThat(FailureMetrics.WAITING_FOR_KEYS.value()).isZero();
  }

  @Test
  void aCallGetsItsKeyWhenTheSourceIsBack() {
    assertThat(patient.call(after(outage, outage, outage))).isSameAs(key);
  }

  @Test
  void aProcessThatIsNoServerDoesNotWait() {
    assertThatThrownBy(() -> KeyOutages.IN_SERVERS.call(after(outage))).isSameAs(outage);
  }

  @Test
  void aRefusalIsFinalBeforeAndDuringAnOutage() {
    ShieldException refusal = new ShieldException(Reason.KEY, "revoked");

    assertThatThrownBy(() -> patient.call(after(refusal))).isSameAs(refusal);
    assertThatThrownBy(() -> patient.call(after(outage, outage, refusal))).isSameAs(refusal);
  }

  @Test
  void patienceRunsOut() {
    KeyOutages hasty = new KeyOutages(() -> true, Duration.ZERO, PAUSE);

    assertThatThrownBy(() -> hasty.call(after(outage, outage))).isSameAs(outage);
  }

  @Test
  void anInterruptEndsTheWaitAndStaysSet() {
    Thread.currentThread().interrupt();

    assertThatThrownBy(() -> patient.call(after(outage))).isSameAs(outage);
    assertThat(Thread.interrupted()).isTrue();
  }

  private Supplier<DataKey> after(ShieldException... failures) {
    Deque<ShieldException> left = new ArrayDeque<>(List.of(failures));
    return () -> {
      if (!left.isEmpty()) {
        throw left.pop();
      }
      return key;
    };
  }
}
