package org.shieldkv.internal.pki;

import java.nio.file.Path;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** The certificate by which this process or administrator is known, and its private key. */
public record IdentityConfig(Path certificate, Path keyFile, Secret key) {
  /** {@code user} is what needs them, for the message if they are not set. */
  public static IdentityConfig of(ShieldSettings settings, String user) {
    SettingValues values = SettingValues.of(settings);
    return new IdentityConfig(
        values.require(Setting.TLS_CERTIFICATE, user),
        values.require(Setting.TLS_KEY_FILE, user),
        values.secretIn(Setting.TLS_KEY_FILE).orElseThrow());
  }
}
