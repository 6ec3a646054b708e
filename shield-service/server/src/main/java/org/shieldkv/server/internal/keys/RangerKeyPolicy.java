package org.shieldkv.server.internal.keys;

import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Locale;
import java.util.Optional;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Right;
import org.shieldkv.keys.KeySource;
import org.shieldkv.ranger.internal.audit.Caller;
import org.shieldkv.ranger.internal.enforcement.Policies;
import org.shieldkv.ranger.internal.enforcement.PoliciesConfig;
import org.shieldkv.ranger.internal.engine.Access;
import org.shieldkv.ranger.internal.engine.AccessRequest;
import org.shieldkv.server.internal.audit.AuditLog;
import org.shieldkv.server.internal.monitoring.ServerMetrics;
import org.shieldkv.server.internal.role.PolicyAudit;
import org.shieldkv.server.internal.role.PolicyGauges;

/** Ranger decides which host gets which store's keys. A host is the Ranger user of its name. */
final class RangerKeyPolicy implements KeyPolicy, AutoCloseable {
  private final Policies policies;

  /** {@code keys} seals the cache, and stays the caller's. */
  RangerKeyPolicy(ShieldSettings settings, Path cache, KeySource keys, AuditLog audit) {
    policies =
        new Policies(
            PoliciesConfig.of(settings),
            new PolicyCache(cache, keys),
            new PolicyAudit(audit),
            InstantSource.system());
  }

  @Override
  public boolean allows(String host, String store, Right right) {
    AccessRequest request =
        new AccessRequest(store, right.name().toLowerCase(Locale.ROOT), Access.KEY);
    return policies.authorizer().allows(new Caller(host, ""), request);
  }

  @Override
  public String remedy() {
    return "'shield policy check' says why";
  }

  public void addGauges(ServerMetrics metrics) {
    PolicyGauges.add(metrics, () -> Optional.of(policies));
  }

  public boolean isHealthy() {
    return policies.areHealthy();
  }

  @Override
  public void close() {
    policies.close();
  }
}
