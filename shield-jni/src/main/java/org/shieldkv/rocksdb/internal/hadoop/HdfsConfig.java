package org.shieldkv.rocksdb.internal.hadoop;

import java.time.Duration;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/**
 * How long a writer's lock lasts without renewal, and how long a deleted file stays for readers.
 */
record HdfsConfig(Duration lockTimeout, Duration deleteDelay) {
  static HdfsConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return new HdfsConfig(
        values.get(Setting.LOCK_TIMEOUT).orElse(Duration.ofSeconds(20)),
        values.get(Setting.DELETE_DELAY).orElse(Duration.ofMinutes(1)));
  }
}
