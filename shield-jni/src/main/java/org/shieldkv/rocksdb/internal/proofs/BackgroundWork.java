package org.shieldkv.rocksdb.internal.proofs;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.slf4j.LoggerFactory;

/**
 * A writer's background work, and its first failure. After one, the runs in memory and on disk may
 * differ, so nothing more is written or signed. Thread-safe.
 */
final class BackgroundWork {
  /** A waiter is woken by what it waits for, and finds a failure by itself this soon. */
  private static final long POLL_MILLIS = 50;

  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "shield-proofs");
            thread.setDaemon(true);
            return thread;
          });
  private final AtomicReference<@Nullable ShieldException> failure = new AtomicReference<>();

  synchronized void start(Runnable task) {
    if (threads.isShutdown()) {
      return;
    }
    threads.execute(
        () -> {
          try {
            task.run();
          } catch (RuntimeException | Error e) {
            if (fail(e)) {
              LoggerFactory.getLogger(BackgroundWork.class)
                  .error("A verifiable store takes no more writes: {}", Printable.of(e));
            }
          }
        });
  }

  /** Returns whether it is the first. */
  boolean fail(Throwable cause) {
    return failure.compareAndSet(
        null,
        cause instanceof ShieldException known
            ? known
            : new ShieldException(Reason.IO, "The store failed: " + Printable.of(cause), cause));
  }

  boolean hasFailed() {
    return failure.get() != null;
  }

  void requireWorking() {
    ShieldException cause = failure.get();
    if (cause != null) {
      throw new ShieldException(cause.reason(), String.valueOf(cause.getMessage()), cause);
    }
  }

  /** The caller holds {@code monitor}. An interrupt is kept for later, as RocksDB's calls do. */
  void await(Object monitor, BooleanSupplier condition) {
    boolean interrupted = false;
    try {
      for (requireWorking(); !condition.getAsBoolean(); requireWorking()) {
        try {
          monitor.wait(POLL_MILLIS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** A task that is still running fails at its next use of the database, which closes next. */
  synchronized void close() {
    failure.set(new ShieldException(Reason.CLOSED, "The store is closed"));
    threads.shutdown();
  }
}
