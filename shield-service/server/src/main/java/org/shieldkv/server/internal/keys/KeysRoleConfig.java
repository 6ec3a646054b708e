package org.shieldkv.server.internal.keys;

import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/**
 * The settings of the keys role.
 *
 * @param anchorRecords how many records each host may make
 * @param policyCache present if Ranger's policies decide
 */
record KeysRoleConfig(Set<String> admins, int anchorRecords, Optional<Path> policyCache) {
  static KeysRoleConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return new KeysRoleConfig(
        values.require(Setting.ADMINS, "The server"),
        values.get(Setting.ANCHOR_RECORDS).orElse(100_000),
        values.hasPolicies() ? Optional.of(policyCache(values)) : Optional.empty());
  }

  private static Path policyCache(SettingValues values) {
    return values
        .get(Setting.SERVER_DIR)
        .filter(folder -> values.get(Setting.POLICY_CACHE).isEmpty())
        .map(folder -> folder.resolve("policies"))
        .orElseGet(() -> values.require(Setting.POLICY_CACHE, "A replica with Ranger's policies"));
  }
}
