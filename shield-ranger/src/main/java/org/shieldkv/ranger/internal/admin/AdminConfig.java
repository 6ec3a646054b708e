package org.shieldkv.ranger.internal.admin;

import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** The {@code shield.ranger} settings that say how to reach Ranger Admin, and log in. */
public record AdminConfig(
    URI url,
    Optional<Path> authorities,
    Optional<String> user,
    Optional<Secret> password,
    Optional<Path> keytab) {
  public static AdminConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    AdminConfig config =
        new AdminConfig(
            values.require(Setting.RANGER_URL, "Reaching Ranger Admin"),
            values.get(Setting.RANGER_CA),
            values.get(Setting.RANGER_USER),
            values.secretIn(Setting.RANGER_PASSWORD_FILE),
            values.get(Setting.RANGER_KEYTAB));
    if (config.password.isPresent() || config.keytab.isPresent()) {
      values.require(Setting.RANGER_USER, "Logging in to Ranger");
    }
    return config;
  }

  /** The name of SHIELD's service in Ranger, which a policy file has too. */
  public static String serviceIn(ShieldSettings settings) {
    return SettingValues.of(settings).get(Setting.RANGER_SERVICE).orElse("shield");
  }
}
