package org.shieldkv.bench.internal.trial;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MixgraphModelTest {
  @Test
  void oneRangeInThirtyTakesAboutFourFifthsOfTheRequestsAndNoneIsLeftOut() {
    MixgraphModel model = new MixgraphModel(30_000);
    SplittableRandom random = new SplittableRandom(1);
    int[] hits = new int[30];
    for (int i = 0; i < 100_000; i++) {
      hits[(int) (model.nextId(random) / 1000)]++;
    }
    Arrays.sort(hits);

    assertThat(hits[29]).isBetween(77_000, 81_000);
    assertThat(hits[0]).isPositive();
  }

  @Test
  void valuesAreSmallOnAverageWithALongTail() {
    IntSummaryStatistics sizes =
        LongStream.range(0, 100_000).mapToInt(MixgraphModel::valueBytes).summaryStatistics();

    assertThat(sizes.getAverage()).isBetween(33.0, 39.0);
    assertThat(sizes.getMin()).isEqualTo(10);
    assertThat(sizes.getMax()).isBetween(900, MixgraphModel.MAX_VALUE_BYTES);
  }
}
