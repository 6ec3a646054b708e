package org.shieldkv.hadoop.internal;

import static org.apache.hadoop.metrics2.lib.Interns.info;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.log.LogThrottlingHelper;
import org.apache.hadoop.log.LogThrottlingHelper.LogAction;
import org.apache.hadoop.metrics2.MetricsException;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.metrics2.lib.MetricsRegistry;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.apache.hadoop.metrics2.lib.MutableGaugeInt;
import org.shieldkv.ShieldException.Reason;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows the failures of {@code shield://} to an operator, in Hadoop's metrics and in a server's
 * log. HBase hands many of them only to its client. Thread-safe.
 */
final class FailureMetrics {
  private static final String NAME = "Shield";
  private static final long MILLIS_BETWEEN_LINES = 10_000;
  private static final Logger LOG = LoggerFactory.getLogger(FailureMetrics.class);

  /** Each reason has its own limit, so that an outage cannot hide damage. */
  private record Tally(MutableCounterLong count, LogThrottlingHelper lines) {}

  private static final MetricsRegistry REGISTRY = new MetricsRegistry(NAME).setContext("shield");
  private static final Map<Reason, Tally> TALLIES = newTallies();

  static final MutableGaugeInt WAITING_FOR_KEYS =
      REGISTRY.newGauge(info("WaitingForKeys", "Calls that wait for a key source to come back"), 0);

  private FailureMetrics() {}

  /** Shows the counters from zero on, so that an alert sees the first failure as an increase. */
  static synchronized void publish() {
    if (DefaultMetricsSystem.instance().getSource(NAME) != null) {
      return;
    }
    MetricsSource source =
        (collector, all) -> REGISTRY.snapshot(collector.addRecord(REGISTRY.info()), all);
    try {
      DefaultMetricsSystem.instance().register(NAME, "Failures of shield://", source);
    } catch (MetricsException e) {
      LOG.warn("The metrics of shield:// could not be published", e);
    }
  }

  /** {@code message} must hold no key and no user data. A tool prints its failures itself. */
  static void record(Reason reason, String message) {
    Tally tally = Objects.requireNonNull(TALLIES.get(reason));
    tally.count().incr();
    if (!HBaseProcess.isServer()) {
      return;
    }
    synchronized (tally.lines()) {
      LogAction action = tally.lines().record();
      if (action.shouldLog()) {
        int omitted = action.getCount() - 1;
        String more = omitted == 0 ? "" : " (and " + omitted + " more since the last such line)";
        LOG.error("{}: {}{}", reason, message, more);
      }
    }
  }

  private static Map<Reason, Tally> newTallies() {
    Map<Reason, Tally> tallies = new EnumMap<>(Reason.class);
    for (Reason reason : Reason.values()) {
      String word = reason.name().charAt(0) + reason.name().substring(1).toLowerCase(Locale.ROOT);
      MutableCounterLong count =
          REGISTRY.newCounter(info(word + "Failures", "Calls that met " + reason), 0L);
      tallies.put(reason, new Tally(count, new LogThrottlingHelper(MILLIS_BETWEEN_LINES)));
    }
    return tallies;
  }
}
