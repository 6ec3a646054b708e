package org.shieldkv.bench.internal.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.bench.internal.run.Metric.DEVICE_BYTES_PER_OPERATION;
import static org.shieldkv.bench.internal.run.Metric.OPERATIONS_PER_SECOND;
import static org.shieldkv.bench.internal.run.Samples.round;
import static org.shieldkv.bench.internal.run.Samples.rounds;
import static org.shieldkv.bench.internal.trial.Contender.ENCRYPTED_ENV;
import static org.shieldkv.bench.internal.trial.Contender.SHIELD;
import static org.shieldkv.bench.internal.trial.Contender.STOCK;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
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
  void doingFewerOperationsDoesNotSaveDeviceBytes() {
    Comparison comparison = synced(List.of(round(100, 1, 5000)), List.of(round(50, 1, 5000)));

    assertThat(comparison.ratio(SHIELD, STOCK, DEVICE_BYTES_PER_OPERATION))
        .contains(new Spread(2, 2, 2));
  }

  @Test
  void aCounterThatStayedAtZeroGivesNoRatio() {
    Comparison comparison = synced(List.of(round(1, 1, 5000)), List.of(round(1, 1, 0)));

    assertThat(comparison.ratio(SHIELD, STOCK, DEVICE_BYTES_PER_OPERATION)).isEmpty();
  }

  @Test
  void anAbsentContenderHasNoRatio() {
    assertThat(synced(rounds(1), rounds(1)).ratio(SHIELD, ENCRYPTED_ENV, OPERATIONS_PER_SECOND))
        .isEmpty();
  }

  private static Comparison synced(List<Measurement> stock, List<Measurement> shield) {
    return new Comparison(Case.standard(Workload.FILLSYNC), Map.of(STOCK, stock, SHIELD, shield));
  }
}
