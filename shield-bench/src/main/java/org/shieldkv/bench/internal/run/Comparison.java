package org.shieldkv.bench.internal.run;

import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    return Spread.of(of(contender), metric::of);
  }

  public Optional<Spread> ratio(Contender contender, Contender base, Metric metric) {
    return Spread.ofRatios(of(contender), of(base), metric::of);
  }

  private List<Measurement> of(Contender contender) {
    return rounds.getOrDefault(contender, List.of());
  }
}
