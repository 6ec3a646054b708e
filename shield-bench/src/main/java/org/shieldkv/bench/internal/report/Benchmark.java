package org.shieldkv.bench.internal.report;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.shieldkv.bench.internal.run.Comparison;
import org.shieldkv.bench.internal.run.Plan;
import org.shieldkv.bench.internal.run.Runner;
import org.shieldkv.bench.internal.trial.BaselineLibrary;
import org.shieldkv.bench.internal.trial.Contender;

/**
 * What {@code shield bench} does: it runs a plan, and reports each case as it ends.
 *
 * @param folder on the device to measure
 * @param cluster a folder on HDFS, in place of a cluster of its own
 * @param out where the JSON and the chart go
 */
public record Benchmark(Plan plan, Path folder, @Nullable String cluster, Path out) {
  /** {@code command} is a class of the command, by which a checkout is found. */
  public void run(Class<?> command, Consumer<String> tables, Consumer<String> progress)
      throws IOException, InterruptedException, URISyntaxException {
    Host host = Host.of(folder);
    if (!Files.isDirectory(out)) {
      Files.createDirectories(out);
    }
    List<String> notes = new ArrayList<>();
    Path baseline = null;
    if (plan.contenders().contains(Contender.ENCRYPTED_ENV)) {
      Consumer<String> skipped = why -> notes.add(Contender.ENCRYPTED_ENV + " is skipped: " + why);
      baseline = BaselineLibrary.build(command, skipped).orElse(null);
    }
    Plan possible = baseline == null ? plan.without(Contender.ENCRYPTED_ENV) : plan;
    BenchReport report = new BenchReport(possible, host, notes, List.of());
    Path json = out.resolve("bench.json");
    Path chart = out.resolve("bench.svg");
    try (Runner runner = new Runner(possible, folder, baseline, cluster, progress)) {
      tables.accept(TextReport.heading(report));
      for (int i = 0; i < possible.cases().size(); i++) {
        Comparison comparison = runner.compare(i);
        tables.accept(TextReport.medians(comparison));
        // After every case, so that a run that is cut short keeps what it has measured.
        report = report.with(comparison);
        Files.writeString(json, JsonReport.of(report));
        Files.writeString(chart, SvgChart.of(report));
      }
    }
    TextReport.footing(report).lines().forEach(tables);
    progress.accept("wrote " + json + " and " + chart);
  }
}
