package org.shieldkv.internal.keyring;

import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** Where a keyring is, what opens it, and which keys the settings revoke besides. */
public record KeyringConfig(Path file, Secret passphrase, Set<String> revoked) {
  public static KeyringConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    Optional<Path> file = values.get(Setting.KEYRING);
    Optional<Secret> passphrase = values.passphrase();
    if (file.isEmpty() || passphrase.isEmpty()) {
      throw new ShieldException(
          Reason.SETTINGS,
          file.isEmpty()
              ? "No keyring is set; set shield.keyring"
              : "The keyring needs a passphrase; set shield.passphrase.file or shield.passphrase.env");
    }
    return new KeyringConfig(file.get(), passphrase.get(), values.revoked());
  }
}
