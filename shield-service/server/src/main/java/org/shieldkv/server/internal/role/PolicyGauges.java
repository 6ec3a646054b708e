package org.shieldkv.server.internal.role;

import java.util.Optional;
import java.util.function.Supplier;
import org.shieldkv.ranger.internal.enforcement.Policies;
import org.shieldkv.server.internal.monitoring.ServerMetrics;

/** The metrics of a server that has policies. */
public final class PolicyGauges {
  private PolicyGauges() {}

  /** {@code policies} is empty while the store is closed, and both gauges are then 0. */
  public static void add(ServerMetrics metrics, Supplier<Optional<Policies>> policies) {
    metrics.addGauge(
        "shield_policies_remaining_seconds",
        "The time until the policies expire, unless they are confirmed or replaced",
        () -> policies.get().map(open -> open.timeLeft().toSeconds()).orElse(0L));
    metrics.addGauge(
        "shield_policy_mistakes",
        "The mistakes in the policies in force",
        () -> policies.get().map(Policies::mistakes).orElse(0));
  }
}
