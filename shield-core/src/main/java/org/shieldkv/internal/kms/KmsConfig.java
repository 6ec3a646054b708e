package org.shieldkv.internal.kms;

import java.net.URI;
import java.time.Duration;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** The {@code shield.kms} settings. */
record KmsConfig(URI provider, String keyName, Duration timeout) {
  static KmsConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return new KmsConfig(
        values.require(Setting.KMS, "A KMS"),
        values.require(Setting.KMS_KEY, "shield.kms"),
        values.serviceTimeout());
  }
}
