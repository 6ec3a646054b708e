package org.shieldkv.rocksdb.internal;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/**
 * The settings of RocksDB databases that Java acts on. {@code EngineConfig} has those of the C++.
 *
 * @param nativeDir where native libraries unpack, if not in {@code java.io.tmpdir}
 * @param maxKeyAge the age past which tables are rewritten under new keys
 * @param salvage whether a damaged log ends at the damage
 */
public record DatabaseConfig(
    Optional<Path> nativeDir,
    Optional<Duration> maxKeyAge,
    Optional<Boolean> jmx,
    boolean salvage) {
  public static DatabaseConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return new DatabaseConfig(
        values.get(Setting.NATIVE_DIR),
        values.get(Setting.MAX_KEY_AGE),
        values.get(Setting.JMX),
        values.get(Setting.SALVAGE).orElse(false));
  }
}
