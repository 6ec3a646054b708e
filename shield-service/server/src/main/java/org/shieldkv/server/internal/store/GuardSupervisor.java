package org.shieldkv.server.internal.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link Guard} open while it can be trusted. A server that has lost its anchor, or been
 * fenced, would go on answering reads from old data; so it syncs a write every few seconds, and
 * stops answering if that fails. It then opens the store again, unless it was fenced. Thread-safe.
 */
final class GuardSupervisor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GuardSupervisor.class);
  private static final Duration LONGEST_BEAT = Duration.ofSeconds(5);
  private static final Duration SHORTEST_BEAT = Duration.ofMillis(250);

  /** A beat that hangs must not leave the store answering. */
  private static final Duration LEASE = LONGEST_BEAT.multipliedBy(3);

  /** Each attempt to open a damaged store costs more than the last. */
  private static final int MAX_SKIPPED_BEATS = 60;

  private final Supplier<Guard> opener;
  private final ScheduledExecutorService beats =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("shield-store").build());
  private volatile @Nullable Guard guard;
  private volatile ShieldException problem =
      new ShieldException(Reason.UNAVAILABLE, "The store is opening");
  private volatile long confirmedAtNanos = System.nanoTime();
  private boolean ended;
  private int damagedOpens;
  private int beatsToSkip;

  /** With {@code mayStartClosed}, a store that does not open at first is no error. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task handles its own failures.
  GuardSupervisor(Optional<Duration> poll, Supplier<Guard> opener, boolean mayStartClosed) {
    this.opener = opener;
    if (mayStartClosed) {
      beat();
    } else {
      guard = opener.get();
    }
    long millis =
        Math.max(
            SHORTEST_BEAT.toMillis(),
            Math.min(LONGEST_BEAT.toMillis(), poll.orElse(LONGEST_BEAT).toMillis()));
    beats.scheduleWithFixedDelay(this::beatUnlessBackingOff, millis, millis, MILLISECONDS);
  }

  Guard guard() {
    if (hasLapsed()) {
      renew();
    }
    Guard open = guard;
    if (open == null) {
      ShieldException cause = problem;
      throw new ShieldException(
          cause.reason() == Reason.ROLLBACK ? Reason.ROLLBACK : Reason.UNAVAILABLE,
          String.valueOf(cause.getMessage()));
    }
    return open;
  }

  Optional<Guard> ifOpen() {
    return Optional.ofNullable(guard);
  }

  /** Empty while the store is open. */
  String problem() {
    return guard == null ? String.valueOf(problem.getMessage()) : "";
  }

  /** Checks the store, or tries to open it. */
  synchronized void beat() {
    Guard open = guard;
    long start = System.nanoTime();
    try {
      if (open != null) {
        open.confirm();
      } else if (!ended) {
        guard = opener.get();
        LOG.info("The store is open");
      }
      confirmedAtNanos = start;
      damagedOpens = 0;
      beatsToSkip = 0;
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      ShieldException failure =
          e instanceof ShieldException known
              ? known
              : new ShieldException(Reason.IO, Printable.of(e), e);
      if (open != null || !Objects.equals(failure.getMessage(), problem.getMessage())) {
        LOG.error("No record is served until this is mended: {}", failure.getMessage());
      }
      problem = failure;
      beatsToSkip =
          failure.reason() == Reason.DAMAGED ? Math.min(damagedOpens++, MAX_SKIPPED_BEATS) : 0;
      // Opening again would fence the server that has taken over.
      ended = failure.reason() == Reason.ROLLBACK;
      drop();
    }
  }

  @Override
  public synchronized void close() {
    beats.shutdown();
    ended = true;
    problem = new ShieldException(Reason.UNAVAILABLE, "The server is stopping");
    drop();
  }

  private synchronized void beatUnlessBackingOff() {
    if (beatsToSkip > 0) {
      beatsToSkip--;
    } else {
      beat();
    }
  }

  private boolean hasLapsed() {
    return guard != null && System.nanoTime() - confirmedAtNanos > LEASE.toNanos();
  }

  private synchronized void renew() {
    if (hasLapsed()) {
      beat();
    }
  }

  private void drop() {
    Guard open = guard;
    guard = null;
    if (open != null) {
      open.close();
    }
  }
}
