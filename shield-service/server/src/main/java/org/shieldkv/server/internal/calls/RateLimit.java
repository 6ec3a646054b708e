package org.shieldkv.server.internal.calls;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Limits each host by itself. Work is charged as time, after the fact, and a host that owes more
 * than a second is turned away. Thread-safe.
 */
final class RateLimit {
  private static final long CREDIT_NANOS = Duration.ofSeconds(1).toNanos();

  /** Each refusal is a line in the audit log, and a revoked host must not fill the disk. */
  private static final long REFUSAL_NANOS = Duration.ofMillis(10).toNanos();

  private static final int MAX_HOSTS = 100_000;

  private final long keyNanos;
  private final LongSupplier nanoTime;

  /** When each host will have paid. */
  private final LoadingCache<String, AtomicLong> paidAt;

  RateLimit(int keysPerSecond, LongSupplier nanoTime) {
    this.keyNanos = CREDIT_NANOS / keysPerSecond;
    this.nanoTime = nanoTime;
    this.paidAt =
        CacheBuilder.newBuilder()
            .maximumSize(MAX_HOSTS)
            .build(CacheLoader.from(() -> new AtomicLong(nanoTime.getAsLong())));
  }

  /** If it admits a request, it charges as for one key. */
  boolean admits(String host) {
    if (paidAt.getUnchecked(host).get() - nanoTime.getAsLong() >= CREDIT_NANOS) {
      return false;
    }
    charge(host, 1, 0);
    return true;
  }

  void charge(String host, int keys, int refusals) {
    long now = nanoTime.getAsLong();
    long cost = keys * keyNanos + refusals * REFUSAL_NANOS;
    paidAt.getUnchecked(host).updateAndGet(paid -> (paid - now > 0 ? paid : now) + cost);
  }
}
