package org.shieldkv.cli.internal.command;

import java.time.Duration;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** Options take lengths of time as the settings do. */
public final class Ages {
  private Ages() {}

  public static Duration parse(String option, String text) {
    try {
      return SettingValues.NONE
          .withText(Setting.MAX_KEY_AGE, text)
          .get(Setting.MAX_KEY_AGE)
          .orElseThrow();
    } catch (ShieldException e) {
      throw Failure.usage(option + " takes a whole number and a unit, like 90d, 12h, 30m or 45s");
    }
  }
}
