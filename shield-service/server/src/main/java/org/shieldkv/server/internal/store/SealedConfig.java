package org.shieldkv.server.internal.store;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.store.Transfers;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/**
 * The settings of a store that keeps its secrets in {@code shield.server.sealed}.
 *
 * @param secrets the files in that folder that settings name, by the names of those settings
 * @param keyed the settings with the root key as their only key source
 */
public record SealedConfig(
    Path folder, Set<String> admins, SortedMap<String, Path> secrets, ShieldSettings keyed) {
  static final String RECIPIENT_FILE = "recipient.seed";

  /** Empty without {@code shield.server.sealed}. */
  public static Optional<SealedConfig> of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return values.get(Setting.SEALED).map(folder -> of(folder, values));
  }

  public static boolean holds(Path folder, Path file) {
    return folder.normalize().equals(file.normalize().getParent());
  }

  private static SealedConfig of(Path folder, SettingValues values) {
    if (values.sources().stream().anyMatch(kind -> kind != ShieldSettings.Issuer.SERVICE)
        || values.get(Setting.PREVIOUS).or(() -> values.get(Setting.CACHE_DIR)).isPresent()) {
      throw new ShieldException(
          Reason.SETTINGS,
          "With shield.server.sealed the server makes its own root key; remove the other key sources and any key cache");
    }
    Set<String> admins = values.require(Setting.ADMINS, "shield.server.sealed");
    SortedMap<String, Path> secrets = new TreeMap<>();
    for (Setting<Path> setting : Setting.SEALED_SECRETS) {
      values
          .get(setting)
          .filter(file -> holds(folder, file))
          .ifPresent(file -> secrets.put(setting.name(), file.normalize()));
    }
    for (String own : List.of(Transfers.ROOT_KEY_FILE, Transfers.EXPORTED_FILE, RECIPIENT_FILE)) {
      if (secrets.containsValue(folder.resolve(own).normalize())) {
        throw new ShieldException(
            Reason.SETTINGS,
            "The file "
                + own
                + " in shield.server.sealed is the server's own; choose another name");
      }
    }
    SettingValues keyed =
        values
            .without(Setting.SERVICE, Setting.ISSUER)
            .with(Setting.KEY_FILE, folder.resolve(Transfers.ROOT_KEY_FILE))
            .with(Setting.ANCHORED_AS, values);
    return new SealedConfig(folder, admins, secrets, keyed.toSettings());
  }
}
