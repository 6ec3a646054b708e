package org.shieldkv.server.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

@Timeout(60)
class GuardSupervisorTest {
  private static GuardSupervisor failing(Reason reason, Semaphore attempts) {
    return new GuardSupervisor(
        Optional.of(Duration.ofMillis(250)),
        () -> {
          attempts.release();
          throw new ShieldException(reason, "It is " + reason);
        },
        true);
  }

  @Test
  void aDamagedStoreIsTriedEverMoreRarelyAndAFencedOneNeverAgain() throws Exception {
    Semaphore outOfReach = new Semaphore(0);
    Semaphore damaged = new Semaphore(0);
    Semaphore fenced = new Semaphore(0);
    try (GuardSupervisor first = failing(Reason.UNAVAILABLE, outOfReach);
        GuardSupervisor second = failing(Reason.DAMAGED, damaged);
        GuardSupervisor third = failing(Reason.ROLLBACK, fenced)) {
      // Those are beats 0, 1, 3 and 6.
      damaged.acquire(4);

      assertThat(outOfReach.availablePermits()).isGreaterThan(5);
      assertThat(fenced.availablePermits()).isOne();
      assertThat(first.problem()).isEqualTo("It is UNAVAILABLE");
      assertThat(second.problem()).isEqualTo("It is DAMAGED");
      assertThat(third.problem()).isEqualTo("It is ROLLBACK");
    }
  }
}
