package org.shieldkv.ranger.internal.audit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Collection;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.ranger.audit.destination.AuditDestination;
import org.apache.ranger.audit.model.AuditEventBase;
import org.apache.ranger.audit.provider.AuditHandler;
import org.apache.ranger.audit.queue.AuditQueue;

/**
 * One of Ranger's audit queues, running. It hides the queue's {@code waitToComplete}, which can end
 * the queue while events are still on their way to it.
 */
final class AuditStage extends AuditDestination {
  private static final long RETRY_NANOS = MILLISECONDS.toNanos(1);

  private final AuditQueue queue;
  private final AuditLink link;

  AuditStage(
      Function<AuditHandler, AuditQueue> kind, AuditLink link, Properties settings, String prefix) {
    this.link = link;
    queue = kind.apply(link);
    queue.init(settings, prefix);
    if (queue.getMaxQueueSize() < 1) {
      throw new IllegalArgumentException(prefix + ".queue.size must be at least 1");
    }
    queue.start();
    setName(queue.getName());
  }

  /** For the first stage, which must not hold up a request. False if the queue is full. */
  boolean offer(AuditEventBase event) {
    return queue.log(event);
  }

  /** Waits for room, where the summary and async queues would drop the events. */
  @Override
  public boolean log(Collection<AuditEventBase> events) {
    for (AuditEventBase event : events) {
      while (!queue.log(event)) {
        LockSupport.parkNanos(RETRY_NANOS);
      }
    }
    return true;
  }

  /** Returns at once. The queue's thread delivers what is left, then stops the next handler. */
  @Override
  public void stop() {
    link.drain(queue);
  }
}
