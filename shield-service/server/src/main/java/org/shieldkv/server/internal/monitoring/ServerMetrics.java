package org.shieldkv.server.internal.monitoring;

import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.DoubleSupplier;
import org.shieldkv.server.internal.audit.AuditLine.Outcome;

/** The server's counters. Labels take fixed words only, so no caller can add a series or a name. */
public final class ServerMetrics {
  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Counter requests =
      Counter.builder()
          .name("shield_requests_total")
          .help("Requests, and handshakes that were refused")
          .labelNames("action", "outcome")
          .register(registry);
  private final Counter keys =
      Counter.builder()
          .name("shield_keys_total")
          .help("Data keys that were given out or refused")
          .labelNames("action", "outcome")
          .register(registry);
  private final Histogram durations =
      Histogram.builder()
          .name("shield_request_duration_seconds")
          .help("The time from the start of work on a request to its reply")
          .labelNames("action")
          .classicOnly()
          .classicExponentialUpperBounds(0.000_025, 4, 10)
          .register(registry);

  public void countRequest(String action, Outcome outcome) {
    requests.labelValues(action, outcome.toString()).inc();
  }

  public void countKeys(String action, Outcome outcome, int count) {
    keys.labelValues(action, outcome.toString()).inc(count);
  }

  public void time(String action, long nanos) {
    durations.labelValues(action).observe(nanos / 1e9);
  }

  public void addGauge(String name, String help, DoubleSupplier value) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .callback(callback -> callback.call(value.getAsDouble()))
        .register(registry);
  }

  /** In {@link PrometheusTextFormatWriter#CONTENT_TYPE}. */
  byte[] scrape() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(out, registry.scrape());
    return out.toByteArray();
  }
}
