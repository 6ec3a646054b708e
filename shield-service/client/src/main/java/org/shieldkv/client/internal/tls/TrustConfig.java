package org.shieldkv.client.internal.tls;

import java.nio.file.Path;
import java.util.Optional;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** The authorities whose certificates are accepted, and a revocation list that is named. */
record TrustConfig(Path authorities, Optional<Path> revocations) {
  /** {@code user} is what needs them, for the message if they are not set. */
  static TrustConfig of(ShieldSettings settings, String user) {
    SettingValues values = SettingValues.of(settings);
    return new TrustConfig(values.require(Setting.TLS_CA, user), values.get(Setting.TLS_CRL));
  }
}
