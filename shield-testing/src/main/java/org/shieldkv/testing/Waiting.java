package org.shieldkv.testing;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Polls on the caller's thread. The limit is so generous that only a fault reaches it. */
public final class Waiting {
  private static final ConditionFactory POLLING =
      Awaitility.await()
          .atMost(Duration.ofSeconds(90))
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(20))
          .pollInSameThread()
          .dontCatchUncaughtExceptions();

  private Waiting() {}

  /** An exception ends the wait. */
  public static void await(Callable<Boolean> condition) {
    POLLING.until(condition);
  }

  /** Waits until {@code check} throws nothing, and fails with the last thing that it threw. */
  public static void eventually(ThrowingRunnable check) {
    POLLING.untilAsserted(() -> assertDoesNotThrow(check::run));
  }
}
