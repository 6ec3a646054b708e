package org.shieldkv.bench.internal.run;

import com.google.common.math.Quantiles;
import com.google.common.primitives.Doubles;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The median of a figure over the rounds, and its extremes. */
public record Spread(double median, double min, double max) {
  public static <R> Optional<Spread> of(List<R> rounds, ToDoubleFunction<R> figure) {
    return of(rounds.stream().mapToDouble(figure).toArray());
  }

  /** Each round is divided by the same round of the other, which met the same machine. */
  public static <R> Optional<Spread> ofRatios(
      List<R> above, List<R> below, ToDoubleFunction<R> figure) {
    return of(
        IntStream.range(0, Math.min(above.size(), below.size()))
            .mapToDouble(
                i -> figure.applyAsDouble(above.get(i)) / figure.applyAsDouble(below.get(i)))
            .toArray());
  }

  /** Empty if there is no value, or if one is undefined, as a ratio to zero is. */
  public static Optional<Spread> of(double... values) {
    if (values.length == 0 || !Arrays.stream(values).allMatch(Double::isFinite)) {
      return Optional.empty();
    }
    return Optional.of(
        new Spread(Quantiles.median().compute(values), Doubles.min(values), Doubles.max(values)));
  }
}
