package org.shieldkv.internal.cache;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** The {@code shield.cache} settings. */
record CacheConfig(Path folder, Secret passphrase, int maxKeys, Optional<Duration> expiry) {
  /** Empty without {@code shield.cache.dir}. */
  static Optional<CacheConfig> of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    Path folder = values.get(Setting.CACHE_DIR).orElse(null);
    if (folder == null) {
      return Optional.empty();
    }
    Secret passphrase = values.cachePassphrase().orElse(null);
    if (passphrase == null) {
      throw new ShieldException(
          Reason.SETTINGS,
          "The key cache needs a passphrase; set shield.cache.passphrase.file or shield.cache.passphrase.env");
    }
    int maxKeys = values.get(Setting.CACHE_KEYS).orElse(100_000);
    return Optional.of(
        new CacheConfig(folder, passphrase, maxKeys, values.get(Setting.CACHE_EXPIRY)));
  }
}
