package org.shieldkv.server.internal.store;

import java.time.Duration;
import java.util.Optional;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.settings.UserRules;

/**
 * The settings of the store role, apart from its back end and its policies.
 *
 * @param users which Ranger user a certificate stands for, if not the one of its name
 * @param poll how often the policies are polled, if that is set
 */
public record StoreRoleConfig(Optional<UserRules> users, Optional<Duration> poll) {
  public static StoreRoleConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return new StoreRoleConfig(values.get(Setting.USERS), values.get(Setting.POLICY_POLL));
  }
}
