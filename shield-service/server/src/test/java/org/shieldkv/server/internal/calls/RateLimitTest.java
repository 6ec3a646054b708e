package org.shieldkv.server.internal.calls;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateLimitTest {
  private final AtomicLong now = new AtomicLong(Long.MAX_VALUE - 500_000_000);
  private final RateLimit limit = new RateLimit(1000, now::get);

  @Test
  void aHostGetsASecondsWorthAtOnceAndThenItsRateAndSavesNothingUp() {
    assertThat(admitted("a")).isEqualTo(1000);
    assertThat(admitted("b")).isEqualTo(1000);
    pass(Duration.ofMillis(100));
    assertThat(admitted("a")).isEqualTo(100);
    pass(Duration.ofDays(1));
    assertThat(admitted("a")).isEqualTo(1000);
  }

  @Test
  void batchesAndRefusalsAreCharged() {
    limit.charge("a", 300, 20);

    assertThat(admitted("a")).isEqualTo(500);
  }

  private void pass(Duration time) {
    now.addAndGet(time.toNanos());
  }

  private long admitted(String host) {
    return IntStream.range(0, 5000).filter(i -> limit.admits(host)).count();
  }
}
