package org.shieldkv.bench.internal.run;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.Sizes;
import org.shieldkv.bench.internal.trial.Workload;

/**
 * What one run measures, checked.
 *
 * @param contenders always include {@link Contender#STOCK}, since every figure is a ratio to it
 * @param turnMillis how long each contender runs before the next one's turn; 0 for its whole trial
 */
public record Plan(
    List<Case> cases, Set<Contender> contenders, int rounds, Sizes sizes, int turnMillis) {
  private static final double MIN_SCALE = 1.0 / 1024;

  /** Beyond it, the record of which keys a mix has rewritten outgrows a trial's heap. */
  private static final double MAX_SCALE = 32;

  private static final Set<Workload> ONLY_WHEN_NAMED =
      EnumSet.of(
          Workload.FILLSYNC_8,
          Workload.READ90_WRITE10,
          Workload.READ50_WRITE50,
          Workload.READ10_WRITE90,
          Workload.MIXGRAPH,
          Workload.MULTIGET_1000);

  public Plan {
    require(
        turnMillis >= 0 && turnMillis <= 60_000, "A turn lasts between 0 and 60000 milliseconds");
    require(rounds >= 1, "A benchmark needs at least one round");
    require(
        sizes.scale() >= MIN_SCALE && sizes.scale() <= MAX_SCALE,
        "The scale must leave between 1 MiB and 32 GiB of data");
    require(
        sizes.seconds() >= 0.01 && sizes.seconds() <= 86_400,
        "A timed part lasts between 0.01 and 86400 seconds");
    Set<Contender> withStock = EnumSet.of(Contender.STOCK);
    withStock.addAll(contenders);
    contenders = Collections.unmodifiableSet(withStock);
    cases = List.copyOf(cases);
    for (Case subject : cases) {
      require(
          subject.isLocal() || subject.workload().runsOnHdfs(),
          subject.workload() + " does not run on HDFS");
      for (Contender contender : contenders) {
        require(
            subject.isLocal() ? !contender.offloads() : Contender.onHdfs().contains(contender),
            contender + " does not run on the storage " + subject.variant().storage());
      }
    }
  }

  /**
   * The standard form of each workload, or with sweeps, their points instead. No workloads means
   * the usual ones, or all that the sweeps bear on.
   */
  public static List<Case> cases(Collection<Workload> workloads, Collection<Sweep> sweeps) {
    if (sweeps.isEmpty()) {
      Collection<Workload> chosen =
          workloads.isEmpty() ? EnumSet.complementOf(EnumSet.copyOf(ONLY_WHEN_NAMED)) : workloads;
      return EnumSet.copyOf(chosen).stream().map(Case::standard).toList();
    }
    List<Case> cases = new ArrayList<>();
    for (Sweep sweep : EnumSet.copyOf(sweeps)) {
      List<Workload> swept =
          sweep.workloads().stream()
              .filter(workload -> workloads.isEmpty() || workloads.contains(workload))
              .toList();
      require(!swept.isEmpty(), "The sweep " + sweep + " needs one of " + sweep.workloads());
      swept.forEach(workload -> cases.addAll(sweep.cases(workload)));
    }
    for (Workload workload : workloads) {
      require(
          cases.stream().anyMatch(c -> c.workload() == workload),
          "None of these sweeps bears on " + workload + "; run it without a sweep");
    }
    return cases;
  }

  /** Those that run on HDFS unless others are named. */
  public static List<Workload> workloadsOnHdfs() {
    List<Workload> workloads = new ArrayList<>(List.of(Workload.FILLRANDOM, Workload.READRANDOM));
    workloads.addAll(EnumSet.range(Workload.YCSB_A, Workload.YCSB_F));
    return workloads;
  }

  public boolean isLocal() {
    return cases.stream().allMatch(Case::isLocal);
  }

  public Plan without(Contender absent) {
    Set<Contender> others = EnumSet.copyOf(contenders);
    others.remove(absent);
    return new Plan(cases, others, rounds, sizes, turnMillis);
  }

  /** Whether the data is too small for the figures to count. */
  public boolean isQuick() {
    return sizes.scale() < 1;
  }

  /** The contenders of one round. The order turns, so that none always follows the same state. */
  List<Contender> order(int caseIndex, int round) {
    List<Contender> order = new ArrayList<>(contenders);
    if (!cases.get(caseIndex).workload().writesLog() && order.contains(Contender.SHIELD)) {
      order.remove(Contender.SHIELD_WRITE);
    }
    order.removeIf(contender -> !contender.takesPartIn(cases.get(caseIndex).workload()));
    Collections.rotate(order, -(caseIndex + round));
    return order;
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new ShieldException(Reason.ARGUMENT, message);
    }
  }
}
