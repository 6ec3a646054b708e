package org.shieldkv.bench.internal.trial;

import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * The distributions of db_bench's {@code mixgraph}, which Cao et al. (FAST 2020) fitted to a
 * production trace: hot ranges, hot keys inside them, and Pareto value sizes and scan lengths.
 */
final class MixgraphModel {
  static final double PUTS = 0.14;
  static final double SEEKS = 0.03;
  static final int MAX_VALUE_BYTES = 1024;

  private static final int MIN_VALUE_BYTES = 10;
  private static final int MAX_SCAN = 10_000;
  private static final int RANGES = 30;

  /** Shares no factor with {@link #RANGES}, and so spreads the hot ranges over the key space. */
  private static final int RANGE_STRIDE = 7;

  private final double[] cumulativeHeat = new double[RANGES];
  private final long rangeKeys;

  /** Needs at least 30 keys. */
  MixgraphModel(long keys) {
    this.rangeKeys = keys / RANGES;
    double heat = 0;
    for (int rank = 1; rank <= RANGES; rank++) {
      heat += 14.18 * Math.exp(-2.917 * rank) + 0.0164 * Math.exp(-0.08082 * rank);
      cumulativeHeat[rank - 1] = heat;
    }
  }

  long nextId(SplittableRandom random) {
    int found = Arrays.binarySearch(cumulativeHeat, random.nextDouble(cumulativeHeat[RANGES - 1]));
    long range = (found < 0 ? -found - 1L : found) * RANGE_STRIDE % RANGES;
    long popularity = (long) Math.pow(random.nextDouble() / 0.002312, 1 / 0.3467);
    return range * rangeKeys + Math.floorMod(SyntheticRecords.scramble(popularity), rangeKeys);
  }

  /** Drawn from the id, so that a read knows what length to expect. */
  static int valueBytes(long id) {
    double uniform = (SyntheticRecords.scramble(~id) >>> 11) / (double) (1L << 53);
    return (int) Math.max(MIN_VALUE_BYTES, pareto(uniform, 0.2615, 25.45) % MAX_VALUE_BYTES);
  }

  static int scanLength(SplittableRandom random) {
    return (int) (pareto(random.nextDouble(), 2.517, 14.236) % MAX_SCAN);
  }

  private static long pareto(double uniform, double shape, double scale) {
    return (long) Math.ceil(scale * (Math.pow(1 - uniform, -shape) - 1) / shape);
  }
}
