package org.shieldkv.internal.remote;

import java.time.Duration;
import java.util.Optional;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** How many keys of a remote source are kept in hand, and for how long a cached one counts. */
record RemoteKeysConfig(int spares, Optional<Duration> expiry) {
  static RemoteKeysConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return new RemoteKeysConfig(
        values.get(Setting.SPARES).orElse(16), values.get(Setting.CACHE_EXPIRY));
  }
}
