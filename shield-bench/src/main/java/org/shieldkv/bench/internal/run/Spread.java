package org.shieldkv.bench.internal.run;

import java.util.Arrays;
import java.util.Optional;

/** The median of a figure over the rounds, and its extremes. */
public record Spread(double median, double min, double max) {
  /** Empty if there is no value, or if one is undefined, as a ratio to zero is. */
  public static Optional<Spread> of(double... values) {
    if (values.length == 0 || !Arrays.stream(values).allMatch(Double::isFinite)) {
      return Optional.empty();
    }
    double[] sorted = Arrays.stream(values).sorted().toArray();
    int last = sorted.length - 1;
    double median = (sorted[last / 2] + sorted[sorted.length / 2]) / 2;
    return Optional.of(new Spread(median, sorted[0], sorted[last]));
  }
}
