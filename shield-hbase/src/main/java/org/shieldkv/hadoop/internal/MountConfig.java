package org.shieldkv.hadoop.internal;

import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Schemes;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/**
 * The settings of {@code shield://} and of the region store.
 *
 * @param plaintextPlaces HBase's settings that may name a place without encryption
 * @param withoutEffect the names of settings that are set, and would protect nothing here
 */
public record MountConfig(
    Schemes underlying,
    Set<String> plaintextPlaces,
    long cacheBytes,
    Optional<URI> kms,
    List<String> withoutEffect) {
  private static final long DEFAULT_CACHE_BYTES = 256L << 20;

  public static MountConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return new MountConfig(
        values.get(Setting.UNDERLYING).orElse(Schemes.DEFAULT),
        values.get(Setting.HBASE_PLAINTEXT).orElse(Set.of()),
        values.get(Setting.HBASE_CACHE_BYTES).orElse(DEFAULT_CACHE_BYTES),
        values.get(Setting.KMS),
        Stream.of(Setting.TRUSTED_DIR, Setting.MAX_KEY_AGE)
            .filter(setting -> values.get(setting).isPresent())
            .map(Setting::name)
            .toList());
  }
}
