package org.shieldkv.internal.zookeeper;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.settings.ZooKeeperPath;

/**
 * How to reach ZooKeeper.
 *
 * @param passwordSetting the name of the setting that gives the password, for messages
 */
public record ZooKeeperConfig(
    ZooKeeperPath where, Optional<Secret> password, String passwordSetting, Duration timeout) {
  public static ZooKeeperConfig of(
      ZooKeeperPath where, SettingValues values, Setting<Path> passwordFile) {
    return new ZooKeeperConfig(
        where, values.secretIn(passwordFile), passwordFile.name(), values.serviceTimeout());
  }
}
