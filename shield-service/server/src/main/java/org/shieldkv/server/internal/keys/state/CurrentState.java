package org.shieldkv.server.internal.keys.state;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.OutdatedException;
import org.shieldkv.client.internal.rpc.Change;
import org.shieldkv.server.internal.keys.storage.StateStorage;
import org.shieldkv.server.internal.keys.storage.StateStorage.Stored;
import org.shieldkv.server.internal.stored.State;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state in memory, and whether it is still the stored one. Thread-safe.
 *
 * <p>On shared storage a replica decides only within {@link #LEASE} of a read that confirmed its
 * state, and a change returns only after that long. So requests never wait for the storage, and yet
 * none that starts after a revocation has returned can miss it.
 */
public final class CurrentState implements AutoCloseable {
  private static final Duration LEASE = Duration.ofSeconds(1);

  /** For clocks that run at different rates. */
  private static final Duration MARGIN = LEASE.dividedBy(20);

  private static final Duration RENEWAL = LEASE.dividedBy(5);
  private static final Logger LOG = LoggerFactory.getLogger(CurrentState.class);

  private record Confirmed(Stored stored, StateSnapshot snapshot, long atNanos) {}

  private final StateStorage storage;
  private final StateCipher cipher;
  private final ScheduledExecutorService renewals =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("shield-state").build());

  private volatile Confirmed confirmed;

  /** Why the last read or write failed, until one succeeds. */
  private volatile @Nullable String problem;

  /** Reads the state, which must exist. The storage stays the caller's. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task handles its own failures.
  public CurrentState(StateStorage storage, StateCipher cipher) {
    this.storage = storage;
    this.cipher = cipher;
    long start = System.nanoTime();
    Stored stored = read(storage);
    this.confirmed =
        new Confirmed(
            stored,
            new StateSnapshot(cipher.open(stored.sealed(), "The state in " + storage)),
            start);
    renewals.scheduleWithFixedDelay(this::renew, 0, RENEWAL.toMillis(), MILLISECONDS);
  }

  /** Fails with {@link Reason#UNAVAILABLE} if the state may have changed unseen. */
  public StateSnapshot current() {
    return valid().snapshot();
  }

  /** The stored form of {@link #current}. */
  public ByteString sealed() {
    return valid().stored().sealed();
  }

  /** Why {@link #current} would fail. */
  public Optional<String> problem() {
    try {
      valid();
      return Optional.empty();
    } catch (ShieldException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  public long lastKnownGeneration() {
    return confirmed.snapshot().state().getGeneration();
  }

  /** Returns when every replica obeys {@code change}. */
  public StateSnapshot apply(Change change) {
    StateSnapshot changed = store(change);
    if (storage.isShared()) {
      Uninterruptibles.sleepUninterruptibly(LEASE.plus(MARGIN));
    }
    return changed;
  }

  @Override
  public void close() {
    renewals.shutdownNow();
  }

  private synchronized StateSnapshot store(Change change) {
    while (true) {
      Confirmed before = confirm();
      if (before.snapshot().state().getGeneration() != change.getGeneration()) {
        throw new OutdatedException();
      }
      State next = StateChanges.apply(before.snapshot().state(), change, Instant.now());
      ByteString sealed = cipher.seal(next);
      try {
        if (storage.replace(before.stored(), sealed)) {
          return confirm().snapshot();
        }
      } catch (ShieldException e) {
        problem = e.getMessage();
        throw e;
      }
    }
  }

  private Confirmed valid() {
    Confirmed now = confirmed;
    String cause = problem;
    boolean valid =
        storage.isShared() ? System.nanoTime() - now.atNanos() < LEASE.toNanos() : cause == null;
    if (!valid) {
      throw new ShieldException(
          Reason.UNAVAILABLE,
          "This server cannot confirm its state: "
              + (cause != null ? cause : storage + " is slow to answer"));
    }
    return now;
  }

  private void renew() {
    String before = problem;
    if (!storage.isShared() && before == null) {
      return;
    }
    try {
      confirm();
      if (before != null) {
        LOG.info("The state in {} is confirmed again", storage);
      }
    } catch (RuntimeException e) {
      problem = String.valueOf(e.getMessage());
      if (before == null && !renewals.isShutdown()) {
        LOG.warn("No key is served until this is mended: {}", e.getMessage());
      }
    }
  }

  private synchronized Confirmed confirm() {
    long start = System.nanoTime();
    Stored stored = read(storage);
    StateSnapshot snapshot = confirmed.snapshot();
    if (!stored.sealed().equals(confirmed.stored().sealed())) {
      State state = cipher.open(stored.sealed(), "The state in " + storage);
      requireSuccessor(snapshot.state(), state);
      snapshot = new StateSnapshot(state);
    }
    confirmed = new Confirmed(stored, snapshot, start);
    problem = null;
    return confirmed;
  }

  private void requireSuccessor(State known, State found) {
    if (!found.getInstance().equals(known.getInstance())
        || found.getGeneration() <= known.getGeneration()) {
      throw new ShieldException(
          Reason.DAMAGED,
          "The state in %s was replaced by an older one or another service's; if that was meant, restart this server"
              .formatted(storage));
    }
  }

  private static Stored read(StateStorage storage) {
    return storage
        .read()
        .orElseThrow(
            () ->
                new ShieldException(
                    Reason.SETTINGS,
                    "%s holds no state; check the settings, or run 'shield service restore', or for a new service 'shield service init'"
                        .formatted(storage)));
  }
}
