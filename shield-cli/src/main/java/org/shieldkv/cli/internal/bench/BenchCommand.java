package org.shieldkv.cli.internal.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.bench.internal.report.Benchmark;
import org.shieldkv.bench.internal.run.Case;
import org.shieldkv.bench.internal.run.Plan;
import org.shieldkv.bench.internal.run.Sweep;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.Sizes;
import org.shieldkv.bench.internal.trial.StorageKind;
import org.shieldkv.bench.internal.trial.Workload;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bench",
    description = {
      "Compares SHIELD with unencrypted RocksDB, in paired rounds.",
      "It makes its own keys and data."
    },
    footer = {
      "  shield bench --quick readrandom ycsb-a",
      "  shield bench --dir /mnt/ssd",
      "  shield bench --storage hdfs",
      "  shield bench fillrandom --sweep threads --contenders shield --rounds 5"
    })
public final class BenchCommand extends Subcommand {
  /** Of a mistyped constant in this place, picocli would only say that it is one too many. */
  static final class WorkloadNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Stream.of(Workload.values()).map(Workload::toString).iterator();
    }

    static Workload parse(String name) {
      for (Workload workload : Workload.values()) {
        if (workload.toString().equalsIgnoreCase(name)) {
          return workload;
        }
      }
      throw Failure.usage(
          "Unknown workload; choose from " + String.join(", ", new WorkloadNames()));
    }
  }

  @Parameters(
      paramLabel = "WORKLOAD",
      completionCandidates = WorkloadNames.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all but the mixes.")
  private List<String> workloads = new ArrayList<>();

  @Option(names = "--all", description = "Runs every workload, the mixes too.")
  private boolean all;

  @Option(
      names = "--sweep",
      paramLabel = "NAME",
      split = ",",
      description = "Varies a parameter: ${COMPLETION-CANDIDATES}.")
  private List<Sweep> sweeps = new ArrayList<>();

  @Option(
      names = "--contenders",
      paramLabel = "NAME",
      split = ",",
      description =
          "Any of ${COMPLETION-CANDIDATES}. Default: all that fit the storage, but shield-service. Stock always runs.")
  private List<Contender> contenders = new ArrayList<>();

  @Option(
      names = "--storage",
      paramLabel = "NAME",
      description =
          "local (default); hdfs, with local write-ahead logs; or hdfs-logs, with those on HDFS too.")
  private StorageKind storage = StorageKind.LOCAL;

  @Option(
      names = "--cluster",
      paramLabel = "URI",
      description = "A folder on HDFS. Default: a cluster of one DataNode, started for this run.")
  private @Nullable String cluster;

  @Option(names = "--rounds", paramLabel = "N", description = "Default: 3.")
  private int rounds = 3;

  @Option(
      names = "--turn",
      paramLabel = "MILLIS",
      description = "How long a contender runs before the next. Default: 50. With 0, to its end.")
  private int turnMillis = 50;

  @Option(names = "--quick", description = "Uses 64 MiB of data, too little to count, not 1 GiB.")
  private boolean quick;

  @Option(names = "--scale", paramLabel = "FACTOR", description = "Multiplies the data.")
  private double scale = 1;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "The length of timed reads, mixes and syncs. Default: 4, or 1 if quick.")
  private @Nullable Double seconds;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "A folder on the device to measure. Default: the temporary folder.")
  private Path folder = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where bench.json and bench.svg go. Default: bench-results.")
  private Path out = Path.of("bench-results");

  @Override
  protected void run() throws Exception {
    Set<Contender> standard =
        storage == StorageKind.LOCAL ? Contender.standard() : Contender.onHdfs();
    Plan plan = plan(contenders.isEmpty() ? standard : Set.copyOf(contenders));
    new Benchmark(
            plan, FolderOptions.requireNamed(folder), cluster, FolderOptions.requireNamed(out))
        .run(getClass(), console()::printNow, console()::warn);
  }

  private Plan plan(Set<Contender> chosen) {
    if (all && !(workloads.isEmpty() && sweeps.isEmpty())) {
      throw Failure.usage("--all goes with neither workloads nor --sweep");
    }
    if (cluster != null
        && (storage == StorageKind.LOCAL
            || !cluster.matches("(?i)[a-z][a-z0-9+.-]*://[^/]+(/.*)?"))) {
      throw Failure.usage(
          "--cluster takes a URI like hdfs://namenode:8020/tmp, and goes with --storage hdfs");
    }
    Sizes base = quick ? Sizes.QUICK : Sizes.FULL;
    Sizes sizes = new Sizes(base.scale() * scale, seconds == null ? base.seconds() : seconds);
    try {
      List<Workload> named = workloads.stream().map(WorkloadNames::parse).toList();
      if (storage != StorageKind.LOCAL && named.isEmpty() && sweeps.isEmpty()) {
        named = Plan.workloadsOnHdfs();
      }
      List<Case> cases =
          Plan.cases(all ? List.of(Workload.values()) : named, sweeps).stream()
              .map(each -> each.on(storage))
              .toList();
      return new Plan(cases, chosen, rounds, sizes, turnMillis);
    } catch (ShieldException e) {
      throw Failure.usage(String.valueOf(e.getMessage()));
    }
  }
}
