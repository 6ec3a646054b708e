package org.shieldkv.bench.internal.run;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.Measurement;

/**
 * All measurements of one case. Contenders are compared within each round and the median is taken
 * afterwards, so that a machine whose speed drifts moves both sides of every ratio.
 *
 * @param rounds each contender's measurements, in the order of the rounds
 */
public record Comparison(Case subject, Map<Contender, List<Measurement>> rounds) {
  public List<Contender> contenders() {
    return rounds.keySet().stream().sorted().toList();
  }

  public Optional<Spread> value(Contender contender, Metric metric) {
    return Spread.of(of(contender).stream().mapToDouble(metric::of).toArray());
  }

  public Optional<Spread> ratio(Contender contender, Contender base, Metric metric) {
    return paired(contender, base, metric, (own, other) -> own / other);
  }

  Optional<Spread> difference(Contender contender, Contender base, Metric metric) {
    return paired(contender, base, metric, (own, other) -> own - other);
  }

  /** The targets of this case whose two contenders both ran. Sweeps have none. */
  public List<Target> targets() {
    if (!subject.point().isEmpty()) {
      return List.of();
    }
    return (subject.isLocal() ? Target.of(subject.workload()) : Target.onHdfs(subject.workload()))
        .stream()
            .filter(
                target ->
                    rounds.containsKey(target.subject()) && rounds.containsKey(target.against()))
            .toList();
  }

  private Optional<Spread> paired(
      Contender contender, Contender base, Metric metric, DoubleBinaryOperator compare) {
    List<Measurement> own = of(contender);
    List<Measurement> other = of(base);
    return Spread.of(
        IntStream.range(0, Math.min(own.size(), other.size()))
            .mapToDouble(i -> compare.applyAsDouble(metric.of(own.get(i)), metric.of(other.get(i))))
            .toArray());
  }

  private List<Measurement> of(Contender contender) {
    return rounds.getOrDefault(contender, List.of());
  }
}
