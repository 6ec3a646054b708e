package org.shieldkv.kafka;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.Options;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.settings.SettingNames;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.rocksdb.internal.DatabaseConfig;

/**
 * Encrypts every RocksDB state store of a Kafka Streams application, under the {@code shield.*}
 * settings among its properties. {@code docs/guides/kafka-streams.md} says what stays unencrypted.
 *
 * <pre>{@code
 * properties.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, ShieldConfigSetter.class);
 * properties.put("shield.key.file", "/run/secrets/shield");
 * }</pre>
 *
 * <p>To tune RocksDB too, extend it, and call {@code super} at the end of {@link #setConfig}.
 */
public class ShieldConfigSetter implements RocksDBConfigSetter {
  /**
   * By their settings. None is ever closed: Streams writes without a log, and calls {@link #close}
   * before the database's last flush, which needs a key.
   */
  private static final Map<Map<String, String>, ShieldEnv> ENVS = new ConcurrentHashMap<>();

  /** Kafka Streams makes one for each store. */
  public ShieldConfigSetter() {}

  @Override
  public void setConfig(String storeName, Options options, Map<String, Object> configs) {
    Map<String, String> named = new HashMap<>();
    configs.forEach(
        (name, value) -> {
          if (SettingNames.hasPrefix(SettingNames.canonical(name))) {
            named.put(name, Objects.toString(value, ""));
          }
        });
    ENVS.computeIfAbsent(named, ShieldConfigSetter::open).applyTo(options);
  }

  @Override
  public void close(String storeName, Options options) {}

  private static ShieldEnv open(Map<String, String> named) {
    Properties properties = new Properties();
    properties.putAll(named);
    ShieldSettings settings = ShieldSettings.of(properties);

    // Streams makes, lists and deletes the folders of its stores by itself.
    StorageLocations.requireUnset(settings, "Kafka Streams");
    if (AnchorConfig.of(settings).isOn()) {
      throw new ShieldException(
          Reason.SETTINGS,
          "Kafka Streams deletes its stores by itself, which would count as a rollback; remove shield.anchor and shield.trusted.dir");
    }
    return ShieldEnv.open(
        DatabaseConfig.of(settings).jmx().isPresent()
            ? settings
            : settings.toBuilder().set("shield.jmx", "true").build());
  }
}
