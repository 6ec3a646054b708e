package org.shieldkv.hadoop.internal;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.keys.DataKey;

/**
 * Has a call wait while the key service or the KMS is away. An HBase server aborts when a log roll
 * or a flush fails, but puts no limit on how long either takes: it goes on with the old log, and
 * holds back a region's writes once its memstore is full. Thread-safe.
 */
record KeyOutages(BooleanSupplier waits, Duration patience, Duration pause)
    implements ConfiguredKeySource.Caller {
  /** Tools do not wait, since whoever runs them can try again. */
  static final KeyOutages IN_SERVERS =
      new KeyOutages(HBaseProcess::isServer, Duration.ofMinutes(15), Duration.ofSeconds(1));

  @Override
  public DataKey call(Supplier<DataKey> request) {
    try {
      return request.get();
    } catch (ShieldException e) {
      if (e.reason() != Reason.UNAVAILABLE || !waits.getAsBoolean()) {
        throw e;
      }
      FailureMetrics.WAITING_FOR_KEYS.incr();
      try {
        return repeat(request, e);
      } finally {
        FailureMetrics.WAITING_FOR_KEYS.decr();
      }
    }
  }

  /** A source that is closed meanwhile ends the wait, as does any other refusal. */
  private DataKey repeat(Supplier<DataKey> request, ShieldException first) {
    FailureMetrics.record(
        Reason.UNAVAILABLE,
        "A file waits up to %s minutes for its key: %s"
            .formatted(patience.toMinutes(), first.getMessage()));
    long start = System.nanoTime();
    while (true) {
      try {
        Thread.sleep(pause.toMillis());
        return request.get();
      } catch (ShieldException e) {
        if (e.reason() != Reason.UNAVAILABLE || System.nanoTime() - start > patience.toNanos()) {
          throw e;
        }
      } catch (InterruptedException e) {
        // HBase interrupts the calls that keep a region from closing, and aborts if they go on.
        Thread.currentThread().interrupt();
        throw first;
      }
    }
  }
}
