package org.shieldkv.server.internal.keys.storage;

import java.nio.file.Path;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.RoleName;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.zookeeper.ZooKeeperConfig;

/** Where a key service keeps its state: in ZooKeeper if that is set, and otherwise in a folder. */
public record StateConfig(Optional<ZooKeeperConfig> zooKeeper, Optional<Path> folder) {
  public static StateConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return new StateConfig(
        values
            .get(Setting.ZOOKEEPER)
            .map(where -> ZooKeeperConfig.of(where, values, Setting.ZOOKEEPER_PASSWORD_FILE)),
        values.get(Setting.SERVER_DIR));
  }

  /** The place in words, if these are the settings of a key service. */
  public static Optional<String> placeIn(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return values
        .get(Setting.ZOOKEEPER)
        .map(Object::toString)
        .or(() -> values.get(Setting.SERVER_DIR).map(Printable::of))
        .filter(place -> values.roles().contains(RoleName.KEYS));
  }

  /** The sealed state, which a running server may be using. It locks and creates nothing. */
  public Optional<byte[]> peek() {
    if (zooKeeper.isEmpty()) {
      return FolderStorage.read(requireFolder()).map(stored -> stored.sealed().toByteArray());
    }
    try (StateStorage storage = StateStorage.open(this)) {
      return storage.read().map(stored -> stored.sealed().toByteArray());
    }
  }

  Path requireFolder() {
    return folder.orElseThrow(
        () ->
            new ShieldException(
                Reason.SETTINGS,
                "The server needs a place for its state; set shield.server.dir or shield.server.zookeeper"));
  }
}
