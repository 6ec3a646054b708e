package org.shieldkv.bench.internal.report;

import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.shieldkv.bench.internal.run.Comparison;
import org.shieldkv.bench.internal.run.Metric;
import org.shieldkv.bench.internal.run.Spread;
import org.shieldkv.bench.internal.trial.Contender;

/** The report as tables, which read well on a terminal and are also Markdown. */
public final class TextReport {
  private static final String ABSENT = "-";
  private static final List<Metric> COSTS =
      List.of(
          Metric.P99_NANOS,
          Metric.CPU_NANOS_PER_OPERATION,
          Metric.PEAK_BYTES,
          Metric.DEVICE_BYTES_PER_OPERATION,
          Metric.DISK_BYTES);

  private TextReport() {}

  public static String heading(BenchReport report) {
    return String.join("\n", report.conditions()) + "\n";
  }

  /** Each contender's medians. */
  public static String medians(Comparison comparison) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            comparison.subject().toString(),
            "ops/s",
            "x stock (min to max)",
            "p99",
            "CPU/op",
            "peak memory",
            "device/op",
            "disk",
            "decrypted"));
    for (Contender contender : comparison.contenders()) {
      List<String> row = new ArrayList<>(List.of(contender.toString()));
      row.add(median(comparison, contender, Metric.OPERATIONS_PER_SECOND));
      boolean compared =
          contender != Contender.STOCK && comparison.subject().workload().measuresSpeed();
      Optional<Spread> speed =
          comparison.ratio(contender, Contender.STOCK, Metric.OPERATIONS_PER_SECOND);
      row.add(compared ? ratio(speed) : ABSENT);
      COSTS.forEach(metric -> row.add(median(comparison, contender, metric)));
      row.add(
          contender.isShield() ? median(comparison, contender, Metric.BYTES_DECRYPTED) : ABSENT);
      rows.add(row);
    }
    return table(rows);
  }

  /** What ends the output, which is nothing unless the run was quick. */
  public static String footing(BenchReport report) {
    return report.plan().isQuick() ? BenchReport.QUICK + "\n" : "";
  }

  private static String median(Comparison comparison, Contender contender, Metric metric) {
    return comparison
        .value(contender, metric)
        .map(value -> Units.of(metric, value.median()))
        .orElse(ABSENT);
  }

  /** A ratio's median, with its range. */
  public static String ratio(Optional<Spread> ratios) {
    return ratios
        .map(
            s ->
                "%s (%s to %s)"
                    .formatted(Units.ratio(s.median()), Units.ratio(s.min()), Units.ratio(s.max())))
        .orElse(ABSENT);
  }

  /** The first row is the heading. */
  public static String table(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
    }
    List<List<String>> ruled = new ArrayList<>(rows);
    ruled.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
    StringBuilder text = new StringBuilder();
    for (List<String> row : ruled) {
      for (int column = 0; column < widths.length; column++) {
        text.append("| ").append(Strings.padEnd(row.get(column), widths[column] + 1, ' '));
      }
      text.append("|\n");
    }
    return text.toString();
  }
}
