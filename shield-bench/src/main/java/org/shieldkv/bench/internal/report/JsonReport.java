package org.shieldkv.bench.internal.report;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.shieldkv.bench.internal.run.Comparison;
import org.shieldkv.bench.internal.run.Metric;
import org.shieldkv.bench.internal.run.Spread;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.Measurement;
import org.shieldkv.bench.internal.trial.Trial;
import org.shieldkv.bench.internal.trial.Variant;

/** The report with every round's raw figures. The records here are its schema. */
final class JsonReport {
  private static final Gson GSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .setPrettyPrinting()
          .disableHtmlEscaping()
          .create();

  private record Run(
      boolean quick,
      boolean complete,
      List<String> conditions,
      Host host,
      List<String> jvmOptions,
      long dataBytes,
      int rounds,
      int turnMillis,
      List<CaseEntry> cases) {}

  private record CaseEntry(
      String name,
      String workload,
      Variant parameters,
      Map<Contender, ContenderEntry> contenders) {}

  private record ContenderEntry(
      Map<Metric, Spread> values, Map<Metric, Spread> ratiosToStock, List<Measurement> rounds) {}

  private JsonReport() {}

  static String of(BenchReport report) {
    Run run =
        new Run(
            report.plan().isQuick(),
            report.comparisons().size() == report.plan().cases().size(),
            report.conditions(),
            report.host(),
            Trial.JVM_OPTIONS,
            report.plan().sizes().dataBytes(),
            report.plan().rounds(),
            report.plan().turnMillis(),
            report.comparisons().stream().map(JsonReport::entry).toList());
    return GSON.toJson(run) + "\n";
  }

  private static CaseEntry entry(Comparison comparison) {
    Map<Contender, ContenderEntry> contenders = new LinkedHashMap<>();
    for (Contender contender : comparison.contenders()) {
      contenders.put(
          contender,
          new ContenderEntry(
              byMetric(metric -> comparison.value(contender, metric)),
              byMetric(metric -> comparison.ratio(contender, Contender.STOCK, metric)),
              comparison.rounds().getOrDefault(contender, List.of())));
    }
    return new CaseEntry(
        comparison.subject().toString(),
        comparison.subject().workload().toString(),
        comparison.subject().variant(),
        contenders);
  }

  private static Map<Metric, Spread> byMetric(Function<Metric, Optional<Spread>> figure) {
    Map<Metric, Spread> figures = new LinkedHashMap<>();
    for (Metric metric : Metric.values()) {
      figure.apply(metric).ifPresent(spread -> figures.put(metric, spread));
    }
    return figures;
  }
}
