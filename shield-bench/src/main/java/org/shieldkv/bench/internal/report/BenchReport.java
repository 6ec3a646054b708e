package org.shieldkv.bench.internal.report;

import java.util.ArrayList;
import java.util.List;
import org.shieldkv.bench.internal.run.Comparison;
import org.shieldkv.bench.internal.run.Plan;
import org.shieldkv.bench.internal.trial.Sizes;

/**
 * A run so far, with what a reader needs in order to weigh it.
 *
 * @param notes such as why a contender is missing
 */
public record BenchReport(Plan plan, Host host, List<String> notes, List<Comparison> comparisons) {
  static final String QUICK = "QUICK RUN: under 1 GiB of data, so these figures do not count.";

  private static final String WAL_BUFFER = "shield.wal.buffer.bytes";

  public BenchReport with(Comparison next) {
    List<Comparison> more = new ArrayList<>(comparisons);
    more.add(next);
    return new BenchReport(plan, host, notes, List.copyOf(more));
  }

  /** The lines that every form of the report starts with. */
  List<String> conditions() {
    Sizes sizes = plan.sizes();
    List<String> lines = new ArrayList<>();
    if (plan.isQuick()) {
      lines.add(QUICK);
    }
    lines.add(host.toString());
    lines.add(
        "Data %s, block cache %2$s, memtables 2 x %2$s, timed parts %3$s s, rounds %4$s, %5$s"
            .formatted(
                Units.bytes((double) sizes.dataBytes()),
                Units.bytes((double) sizes.cacheBytes()),
                sizes.seconds(),
                plan.rounds(),
                plan.turnMillis() == 0
                    ? "one trial at a time"
                    : "turns of " + plan.turnMillis() + " ms"));
    lines.addAll(notes);
    if (plan.cases().stream().anyMatch(c -> c.variant().settings().containsKey(WAL_BUFFER))) {
      lines.add("With a WAL buffer, a crash of the process loses writes that stock would keep.");
    }
    return lines;
  }
}
