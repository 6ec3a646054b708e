package org.shieldkv.server.internal.keys;

import org.shieldkv.server.internal.policies.PolicyAudit;
import org.shieldkv.server.internal.policies.PolicyGauges;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Locale;
import java.util.Optional;
import org.shieldkv.client.Right;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.keys.KeySource;
import org.shieldkv.ranger.internal.engine.Access;
import org.shieldkv.ranger.internal.engine.AccessRequest;
import org.shieldkv.ranger.internal.audit.Caller;
import org.shieldkv.ranger.internal.enforcement.Policies;
import org.shieldkv.server.internal.audit.AuditLog;
import org.shieldkv.server.internal.monitoring.ServerMetrics;

/** Ranger decides which host gets which store's keys. A host is the Ranger user of its name. */
public final class RangerKeyPolicy implements KeyPolicy, AutoCloseable {
  private final Policies policies;

  /** {@code keys} seals the cache, and stays the caller's. */
  public RangerKeyPolicy(SettingValues values, KeySource keys, AuditLog audit) {
    Path cache =
        values.get(Setting.SERVER_DIR).isPresent()
            ? values
                .get(Setting.POLICY_CACHE)
                .orElse(values.get(Setting.SERVER_DIR).get().resolve("policies"))
            : values.require(Setting.POLICY_CACHE, "A replica with Ranger's policies");
    policies =
        new Policies(
            values, new PolicyCache(cache, keys), new PolicyAudit(audit), InstantSource.system());
  }

  @Override
  public boolean allows(String host, String store, Right right) {
    return policies
        .judge()
        .allows(
            new Caller(host, ""),
            new AccessRequest(store, right.name().toLowerCase(Locale.ROOT), Access.KEY));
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
