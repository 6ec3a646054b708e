package org.shieldkv.client.internal.store;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Address;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/**
 * The {@code shield.enclave} settings.
 *
 * @param measurements empty only if the settings ask by name for an unattested server
 */
record StoreClientConfig(
    Address server, Duration timeout, Optional<Set<String>> measurements, Optional<Path> verifier) {
  static StoreClientConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    Address server = values.require(Setting.ENCLAVE, "Reaching a guarded store");
    Optional<Set<String>> measurements = values.get(Setting.MEASUREMENTS);
    if (measurements.isPresent() == values.get(Setting.ALLOWS_UNATTESTED).orElse(false)) {
      throw new ShieldException(
          Reason.SETTINGS,
          measurements.isPresent()
              ? "Both shield.enclave.measurement and shield.enclave.unattested=allow are set; remove one"
              : "An unattested server is refused; set shield.enclave.measurement to what 'shield enclave build'"
                  + " printed, or shield.enclave.unattested=allow to trust the server's host");
    }
    return new StoreClientConfig(
        server, values.serviceTimeout(), measurements, values.get(Setting.VERIFIER));
  }

  /** Apart from the rest, since its default needs a home folder. */
  static Path seenFolderIn(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return values
        .get(Setting.SEEN)
        .or(() -> values.withText(Setting.SEEN, "~/.local/state/shield").get(Setting.SEEN))
        .orElseThrow();
  }
}
