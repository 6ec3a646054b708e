package org.shieldkv.server.internal.store.valuelog;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Lets one thread wait for the reads that are under way, without holding up new ones. */
final class ReadBarrier {
  private static final long POLL_NANOS = 50_000;

  private volatile AtomicInteger current = new AtomicInteger();

  <T> T during(Supplier<T> read) {
    while (true) {
      AtomicInteger count = current;
      count.incrementAndGet();
      try {
        if (count == current) {
          return read.get();
        }
      } finally {
        count.decrementAndGet();
      }
    }
  }

  /** Any read that goes on afterwards has seen what was written before this call. */
  synchronized void drain() {
    AtomicInteger earlier = current;
    current = new AtomicInteger();
    while (earlier.get() > 0) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }
}
