package org.shieldkv.ranger.internal.audit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.File;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.ranger.audit.destination.AuditDestination;
import org.apache.ranger.audit.model.AuditEventBase;
import org.apache.ranger.audit.provider.AuditHandler;
import org.apache.ranger.audit.provider.BaseAuditHandler;
import org.apache.ranger.audit.queue.AuditQueue;
import org.shieldkv.internal.text.Printable;

/**
 * Stands between one of Ranger's audit queues or spools and the handler that it feeds. It keeps
 * interrupts away from the handler and exceptions away from the queue's thread, since either loses
 * events. Thread-safe.
 */
final class AuditLink extends AuditDestination {
  private final AuditHandler next;
  private final Consumer<String> errors;
  private final AtomicBoolean refusing = new AtomicBoolean();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  // Guarded by this.
  private int calls;
  private boolean queueIsDelivering;
  private boolean draining;
  private boolean stopped;

  /** The caller starts {@code next}; this link stops it. */
  AuditLink(AuditHandler next, Consumer<String> errors) {
    this.next = next;
    this.errors = errors;
  }

  /**
   * Makes the queue that feeds this link deliver what it holds and then stop the link. It does not
   * wait. Nothing may be added to the queue afterwards.
   */
  synchronized void drain(AuditQueue queue) {
    draining = true;
    if (queueIsDelivering) {
      // Its thread sees the flag when it returns, so it needs no interrupt.
      queue.setDrain(true);
    } else {
      queue.stop();
    }
  }

  /** Whether the handler was stopped in time. An interrupt does not shorten the wait. */
  boolean awaitEnd(long deadlineNanos) {
    return ended
        .copy()
        .completeOnTimeout(false, deadlineNanos - System.nanoTime(), NANOSECONDS)
        .join();
  }

  @Override
  public boolean log(Collection<AuditEventBase> events) {
    synchronized (this) {
      queueIsDelivering = true;
      forgetWakeUp();
    }
    try {
      return deliver(() -> next.log(events));
    } finally {
      synchronized (this) {
        queueIsDelivering = false;
      }
    }
  }

  @Override
  public boolean logJSON(Collection<String> events) {
    return deliver(() -> next.logJSON(events));
  }

  @Override
  public boolean logFile(File file) {
    return deliver(() -> next.logFile(file));
  }

  /** Skipped during a drain, which must not wait for the handler, and which ends in a flush. */
  @Override
  public void flush() {
    synchronized (this) {
      if (draining || stopped) {
        return;
      }
    }
    next.flush();
  }

  /** Refuses further events, and stops the handler once the calls in progress have returned. */
  @Override
  public void stop() {
    synchronized (this) {
      forgetWakeUp();
      stopped = true;
      if (calls > 0) {
        return;
      }
    }
    end();
  }

  // Ranger names a spool's files after the handlers around it.
  @Override
  public String getName() {
    return next.getName();
  }

  @Override
  public void setParentPath(String path) {
    if (next instanceof BaseAuditHandler handler) {
      handler.setParentPath(path);
    }
  }

  /** Clears the interrupt with which {@link #drain} wakes the queue's thread. */
  private static void forgetWakeUp() {
    Thread.interrupted();
  }

  private boolean deliver(BooleanSupplier call) {
    synchronized (this) {
      if (stopped) {
        // Only a spool calls this late. It keeps the events for the next start.
        return false;
      }
      calls++;
    }
    try {
      if (call.getAsBoolean()) {
        refusing.set(false);
        return true;
      }
      reportRefusal("");
    } catch (RuntimeException | LinkageError e) {
      reportRefusal(" (" + Printable.of(e) + ")");
    } finally {
      if (leaveAsLast()) {
        end();
      }
    }
    return false;
  }

  private synchronized boolean leaveAsLast() {
    calls--;
    return stopped && calls == 0;
  }

  private void reportRefusal(String cause) {
    if (!refusing.getAndSet(true)) {
      errors.accept(
          "The audit destination %s refuses events%s; they are lost unless a file spool holds them"
              .formatted(getName(), cause));
    }
  }

  private void end() {
    try {
      try {
        next.flush();
        next.waitToComplete();
      } finally {
        next.stop();
      }
    } catch (RuntimeException | LinkageError e) {
      errors.accept(
          "The audit destination %s failed to close (%s); its last events may be lost"
              .formatted(getName(), Printable.of(e)));
    } finally {
      ended.complete(true);
    }
  }
}
