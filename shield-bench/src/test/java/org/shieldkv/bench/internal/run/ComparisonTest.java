package org.shieldkv.bench.internal.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.bench.internal.run.Metric.DEVICE_BYTES_PER_OPERATION;
import static org.shieldkv.bench.internal.run.Metric.OPERATIONS_PER_SECOND;
import static org.shieldkv.bench.internal.run.Metric.PEAK_BYTES;
import static org.shieldkv.bench.internal.run.Samples.round;
import static org.shieldkv.bench.internal.run.Samples.rounds;
import static org.shieldkv.bench.internal.trial.Contender.ENCRYPTED_ENV;
import static org.shieldkv.bench.internal.trial.Contender.SHIELD;
import static org.shieldkv.bench.internal.trial.Contender.STOCK;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.shieldkv.bench.internal.run.Target.Verdict;
import org.shieldkv.bench.internal.trial.Measurement;
import org.shieldkv.bench.internal.trial.Workload;

class ComparisonTest {
  @Test
  void theMedianOfAnEvenCountLiesBetweenTheMiddleTwo() {
    assertThat(Spread.of(9, 1, 4, 2)).contains(new Spread(3, 1, 9));
    assertThat(Spread.of(9, 1, 4)).contains(new Spread(4, 1, 9));
  }

  @Test
  void ratiosAreTakenWithinRoundsAndNotBetweenMedians() {
    Comparison comparison = synced(rounds(100, 200, 400), rounds(200, 100, 600));

    assertThat(comparison.ratio(SHIELD, STOCK, OPERATIONS_PER_SECOND))
        .contains(new Spread(1.5, 0.5, 2));
  }

  @Test
  void aTargetIsJudgedByTheMedianAndSaysWhenRoundsDiffer() {
    Comparison onTheBound = synced(rounds(100, 100, 100), rounds(97, 90, 99));
    Comparison below = synced(rounds(100, 100, 100), rounds(96, 90, 95));

    assertThat(verdict(onTheBound, OPERATIONS_PER_SECOND)).isEqualTo(Verdict.MET);
    assertThat(onTheBound.targets().get(0).isWithinSpread(onTheBound)).isTrue();
    assertThat(verdict(below, OPERATIONS_PER_SECOND)).isEqualTo(Verdict.MISSED);
    assertThat(below.targets().get(0).isWithinSpread(below)).isFalse();
  }

  @Test
  void doingFewerOperationsDoesNotSaveDeviceBytes() {
    Comparison comparison = synced(List.of(round(100, 1, 5000)), List.of(round(50, 1, 5000)));

    assertThat(verdict(comparison, DEVICE_BYTES_PER_OPERATION)).isEqualTo(Verdict.MISSED);
  }

  @Test
  void aCounterThatStayedAtZeroMeetsNoTarget() {
    Comparison comparison = synced(List.of(round(1, 1, 5000)), List.of(round(1, 1, 0)));

    assertThat(verdict(comparison, DEVICE_BYTES_PER_OPERATION)).isEqualTo(Verdict.NOT_MEASURED);
  }

  @Test
  void memoryIsJudgedByItsDifference() {
    List<Measurement> stock = List.of(round(1, 1_000_000, 1));

    assertThat(verdict(synced(stock, List.of(round(1, 33_000_000, 1))), PEAK_BYTES))
        .isEqualTo(Verdict.MET);
    assertThat(verdict(synced(stock, List.of(round(1, 33_000_001, 1))), PEAK_BYTES))
        .isEqualTo(Verdict.MISSED);
  }

  @Test
  void aTieIsNotAheadOfEncryptedEnv() {
    Comparison tie =
        new Comparison(
            Case.standard(Workload.FILLRANDOM),
            Map.of(STOCK, rounds(1), SHIELD, rounds(5), ENCRYPTED_ENV, rounds(5)));

    assertThat(tie.targets())
        .filteredOn(target -> target.against() == ENCRYPTED_ENV)
        .extracting(target -> target.verdict(tie))
        .containsExactly(Verdict.MISSED);
  }

  @Test
  void sweepsAndAbsentContendersHaveNoTargets() {
    Comparison standard = synced(rounds(1), rounds(1));
    Case swept = Sweep.THREADS.cases(Workload.FILLSYNC).get(1);

    assertThat(standard.targets()).extracting(Target::against).containsOnly(STOCK);
    assertThat(new Comparison(swept, standard.rounds()).targets()).isEmpty();
  }

  private static Comparison synced(List<Measurement> stock, List<Measurement> shield) {
    return new Comparison(Case.standard(Workload.FILLSYNC), Map.of(STOCK, stock, SHIELD, shield));
  }

  private static Verdict verdict(Comparison comparison, Metric metric) {
    return comparison.targets().stream()
        .filter(target -> target.metric() == metric)
        .findFirst()
        .orElseThrow()
        .verdict(comparison);
  }
}
