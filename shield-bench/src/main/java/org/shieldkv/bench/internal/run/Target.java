package org.shieldkv.bench.internal.run;

import static org.shieldkv.bench.internal.trial.Contender.ENCRYPTED_ENV;
import static org.shieldkv.bench.internal.trial.Contender.SHIELD;
import static org.shieldkv.bench.internal.trial.Contender.STOCK;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.Workload;

/** What one of SHIELD's contenders should reach against another. */
public record Target(Contender subject, Metric metric, Contender against, Kind kind, double bound) {
  /** How the bound is meant. */
  public enum Kind {
    RATIO_AT_LEAST,
    RATIO_ABOVE,
    RATIO_AT_MOST,
    /** A difference in bytes. */
    EXTRA_AT_MOST
  }

  /** How a target came out, judged by the median. */
  public enum Verdict {
    MET,
    MISSED,
    NOT_MEASURED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  private static final Target MEMORY = extra(Metric.PEAK_BYTES, 32_000_000);
  private static final Target P99 = atMost(Metric.P99_NANOS, 1.2);
  private static final Target DEVICE = atMost(Metric.DEVICE_BYTES_PER_OPERATION, 1.3);
  private static final Target AHEAD =
      new Target(SHIELD, Metric.OPERATIONS_PER_SECOND, ENCRYPTED_ENV, Kind.RATIO_ABOVE, 1);
  private static final Target CLOSE =
      new Target(SHIELD, Metric.OPERATIONS_PER_SECOND, ENCRYPTED_ENV, Kind.RATIO_AT_LEAST, 0.95);

  private static final Target UNHINDERED = keeps(Contender.SHIELD_SERVICE, 0.98);

  static List<Target> of(Workload workload) {
    return Stream.of(
            ofEncryption(workload),
            ofFreshness(workload),
            ofGuard(workload),
            ofSeparation(workload))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Target> ofSeparation(Workload workload) {
    double bound = workload == Workload.YCSB_E ? 0.2 : 0.4;
    return Stream.of(Contender.values())
        .filter(contender -> contender.index().isPresent() && contender.takesPartIn(workload))
        .map(
            contender ->
                new Target(
                    contender, Metric.OPERATIONS_PER_SECOND, STOCK, Kind.RATIO_AT_LEAST, bound))
        .toList();
  }

  private static List<Target> ofGuard(Workload workload) {
    Metric speed = Metric.OPERATIONS_PER_SECOND;
    Target guard = new Target(Contender.GUARDED, speed, STOCK, Kind.RATIO_AT_LEAST, 0.6);
    return switch (workload) {
      case YCSB_A, YCSB_B, YCSB_D, YCSB_E, YCSB_F -> List.of(guard);
      case YCSB_C ->
          List.of(
              guard,
              new Target(
                  Contender.GUARDED_LABELS, speed, Contender.GUARDED, Kind.RATIO_ABOVE, 0.9));
      default -> List.of();
    };
  }

  private static List<Target> ofFreshness(Workload workload) {
    return switch (workload) {
      case FILLRANDOM, FILLRANDOM_1K, READRANDOM ->
          List.of(
              keeps(Contender.SHIELD_STRICT, 0.98),
              keeps(Contender.SHIELD_PERIODIC, 0.98),
              keeps(Contender.SHIELD_TWIN, 0.98));
      case FILLSYNC ->
          List.of(keeps(Contender.SHIELD_PERIODIC, 0.95), keeps(Contender.SHIELD_TWIN, 0.95));
      case FILLSYNC_8 ->
          List.of(
              keeps(Contender.SHIELD_STRICT, 0.5),
              keeps(Contender.SHIELD_PERIODIC, 0.95),
              keeps(Contender.SHIELD_TWIN, 0.95),
              new Target(
                  Contender.SHIELD_STRICT,
                  Metric.OPERATIONS_PER_SECOND,
                  Contender.SHIELD_COUNTER,
                  Kind.RATIO_ABOVE,
                  1));
      default -> List.of();
    };
  }

  private static List<Target> ofEncryption(Workload workload) {
    return switch (workload) {
      case FILLRANDOM -> List.of(speed(1.25), P99, MEMORY, AHEAD, UNHINDERED);
      case FILLRANDOM_1K -> List.of(speed(0.97), P99, MEMORY, AHEAD);
      case FILLSYNC -> List.of(speed(0.97), DEVICE, MEMORY, AHEAD);
      case FILLSYNC_8 -> List.of(speed(0.97), MEMORY);
      case FILLSLOW -> List.of(DEVICE, MEMORY);
      case READRANDOM -> List.of(speed(0.90), P99, MEMORY, CLOSE);
      case READ90_WRITE10, READ50_WRITE50, READ10_WRITE90, MIXGRAPH -> List.of(MEMORY, CLOSE);
      case COMPACTION -> List.of(speed(0.90), atMost(Metric.DISK_BYTES, 1.02), MEMORY, AHEAD);
      case YCSB_A, YCSB_B, YCSB_C, YCSB_D, YCSB_E, YCSB_F -> List.of(speed(0.97), MEMORY, CLOSE);
      case OPEN_FILES -> List.of(atMost(Metric.SECONDS, 1.5), MEMORY);
      case IDLE_DATABASES ->
          List.of(
              extra(Metric.MEMORY_BYTES_PER_OPERATION, 64 << 10),
              extra(Metric.DEVICE_BYTES_PER_OPERATION, 64 << 10));
    };
  }

  /** Offloading has no bound on what it saves, so its figure is held only to saving something. */
  static List<Target> onHdfs(Workload workload) {
    Target offloaded =
        new Target(
            Contender.SHIELD_OFFLOAD,
            Metric.OPERATIONS_PER_SECOND,
            Contender.STOCK_OFFLOAD,
            Kind.RATIO_AT_LEAST,
            0.95);
    Target relief =
        new Target(
            Contender.SHIELD_OFFLOAD,
            Metric.CPU_NANOS_PER_OPERATION,
            SHIELD,
            Kind.RATIO_AT_MOST,
            1);
    return workload.compacts()
        ? List.of(speed(0.95), offloaded, relief)
        : List.of(speed(0.95), offloaded);
  }

  /** The ratio or the difference that the bound applies to. */
  public Optional<Spread> measured(Comparison comparison) {
    return kind == Kind.EXTRA_AT_MOST
        ? comparison.difference(subject, against, metric)
        : comparison.ratio(subject, against, metric);
  }

  public Verdict verdict(Comparison comparison) {
    return measured(comparison)
        .map(spread -> isMetBy(spread.median()) ? Verdict.MET : Verdict.MISSED)
        .orElse(Verdict.NOT_MEASURED);
  }

  /**
   * Whether some rounds met it and others did not, so that more rounds could change the verdict.
   */
  public boolean isWithinSpread(Comparison comparison) {
    return measured(comparison).filter(s -> isMetBy(s.min()) != isMetBy(s.max())).isPresent();
  }

  private boolean isMetBy(double value) {
    return switch (kind) {
      case RATIO_AT_LEAST -> value >= bound;
      case RATIO_ABOVE -> value > bound;
      case RATIO_AT_MOST, EXTRA_AT_MOST -> value <= bound;
    };
  }

  private static Target speed(double ratio) {
    return new Target(SHIELD, Metric.OPERATIONS_PER_SECOND, STOCK, Kind.RATIO_AT_LEAST, ratio);
  }

  /** Of the speed of SHIELD with its default settings. */
  private static Target keeps(Contender subject, double ratio) {
    return new Target(subject, Metric.OPERATIONS_PER_SECOND, SHIELD, Kind.RATIO_AT_LEAST, ratio);
  }

  private static Target atMost(Metric metric, double ratio) {
    return new Target(SHIELD, metric, STOCK, Kind.RATIO_AT_MOST, ratio);
  }

  private static Target extra(Metric metric, int bytes) {
    return new Target(SHIELD, metric, STOCK, Kind.EXTRA_AT_MOST, bytes);
  }
}
