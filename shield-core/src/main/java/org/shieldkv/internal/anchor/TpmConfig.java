package org.shieldkv.internal.anchor;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** The settings of an anchor under a TPM. */
record TpmConfig(Path device, int index, Optional<Secret> password, Duration timeout) {
  static TpmConfig of(SettingValues values) {
    return new TpmConfig(
        values.get(Setting.TPM_DEVICE).orElse(Path.of("/dev/tpmrm0")),
        values.get(Setting.TPM_INDEX).orElse(0x01348400),
        values.secretIn(Setting.ANCHOR_PASSWORD_FILE),
        values.serviceTimeout());
  }
}
