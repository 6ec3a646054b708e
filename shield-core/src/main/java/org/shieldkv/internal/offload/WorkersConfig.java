package org.shieldkv.internal.offload;

import java.time.Duration;
import java.util.List;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Address;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** The {@code shield.compaction} settings of a primary. */
public record WorkersConfig(List<Address> workers, Duration timeout) {
  public static WorkersConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return new WorkersConfig(
        values.get(Setting.WORKERS).orElse(List.of()),
        values.get(Setting.COMPACTION_TIMEOUT).orElse(Duration.ofMinutes(30)));
  }
}
