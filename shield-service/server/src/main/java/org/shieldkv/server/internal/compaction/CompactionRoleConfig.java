package org.shieldkv.server.internal.compaction;

import java.util.List;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** Where a worker may read and write, and how many compactions it runs at once. */
record CompactionRoleConfig(List<String> paths, int slots) {
  private static final String USER = "The compaction role";
  private static final int MAX_DEFAULT_SLOTS = 64;

  static CompactionRoleConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    List<String> paths = values.require(Setting.SERVER_PATHS, USER);
    values.require(Setting.SERVICE, USER);
    int processors = Runtime.getRuntime().availableProcessors();
    return new CompactionRoleConfig(
        paths, values.get(Setting.COMPACTIONS).orElse(Math.min(processors, MAX_DEFAULT_SLOTS)));
  }
}
