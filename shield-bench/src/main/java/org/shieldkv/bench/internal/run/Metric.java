package org.shieldkv.bench.internal.run;

import java.util.Locale;
import org.shieldkv.bench.internal.trial.Measurement;

/** A figure that contenders are compared by. Costs are per operation, since counts differ. */
public enum Metric {
  OPERATIONS_PER_SECOND,
  SECONDS,
  P99_NANOS,
  CPU_NANOS_PER_OPERATION,
  PEAK_BYTES,
  MEMORY_BYTES_PER_OPERATION,
  DEVICE_BYTES_PER_OPERATION,
  DISK_BYTES,
  BYTES_DECRYPTED;

  /** NaN where nothing was counted, so that a counter that does not work gives no figure. */
  double of(Measurement measurement) {
    double operations = (double) measurement.operations();
    return switch (this) {
      case OPERATIONS_PER_SECOND -> operations / measurement.seconds();
      case SECONDS -> measurement.seconds();
      case P99_NANOS -> counted(measurement.p99Nanos());
      case CPU_NANOS_PER_OPERATION -> 1e9 * measurement.cpuSeconds() / operations;
      case PEAK_BYTES -> counted(measurement.peakBytes());
      case MEMORY_BYTES_PER_OPERATION -> measurement.growthBytes() / operations;
      case DEVICE_BYTES_PER_OPERATION -> counted(measurement.deviceBytes()) / operations;
      case DISK_BYTES -> counted(measurement.diskBytes());
      case BYTES_DECRYPTED -> (double) measurement.bytesDecrypted();
    };
  }

  private static double counted(long value) {
    return value == 0 ? Double.NaN : (double) value;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
