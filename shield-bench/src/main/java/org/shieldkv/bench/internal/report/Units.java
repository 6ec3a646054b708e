package org.shieldkv.bench.internal.report;

import java.util.List;
import java.util.Locale;
import org.shieldkv.bench.internal.run.Metric;

/** Numbers for people, the same in every locale. */
public final class Units {
  private Units() {}

  public static String of(Metric metric, double value) {
    return switch (metric) {
      case OPERATIONS_PER_SECOND -> String.format(Locale.ROOT, "%,.0f", value);
      case SECONDS -> nanos(1e9 * value);
      case P99_NANOS, CPU_NANOS_PER_OPERATION -> nanos(value);
      case PEAK_BYTES,
          MEMORY_BYTES_PER_OPERATION,
          DEVICE_BYTES_PER_OPERATION,
          DISK_BYTES,
          BYTES_DECRYPTED ->
          bytes(value);
    };
  }

  /** Three decimals, since two would show a ratio that misses its bound as equal to it. */
  static String ratio(double value) {
    return String.format(Locale.ROOT, "%.3f", value);
  }

  static String bytes(double value) {
    return scaled(value, 1024, List.of("B", "KiB", "MiB", "GiB"));
  }

  private static String nanos(double value) {
    return scaled(value, 1000, List.of("ns", "us", "ms", "s"));
  }

  private static String scaled(double value, int step, List<String> units) {
    double shown = value;
    int unit = 0;
    while (Math.abs(shown) >= step && unit < units.size() - 1) {
      shown /= step;
      unit++;
    }
    double size = Math.abs(shown);
    String number = unit == 0 || size >= 100 ? "%.0f" : size >= 10 ? "%.1f" : "%.2f";
    return String.format(Locale.ROOT, number, shown) + " " + units.get(unit);
  }
}
