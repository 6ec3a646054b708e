package org.shieldkv.rocksdb.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.rocksdb.internal.AnchorBridge;
import org.shieldkv.rocksdb.internal.DatabaseConfig;
import org.shieldkv.rocksdb.internal.KeyBridge;
import org.shieldkv.rocksdb.internal.LazyStorage;
import org.shieldkv.rocksdb.internal.offload.OpenDatabases;

/**
 * All that the native engine is made from. {@code jni/native_engine.cc} reads the fields by their
 * names, and {@code docs/reference/settings.md} describes the values.
 */
record EngineConfig(
    @Nullable Encryption encryption,
    Placement placement,
    @Nullable AnchorBridge anchor,
    long anchorWindowMillis,
    LazyStorage storage,
    OpenDatabases databases) {

  /**
   * @param tracksFiles whether the key source wants to hear of each deleted file
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Encryption(
      KeyBridge keys,
      boolean tracksFiles,
      byte[] store,
      boolean chacha,
      boolean readsPlaintext,
      boolean salvage,
      long maxKeyAgeSeconds,
      long walBufferBytes,
      long walBufferMillis,
      long threads,
      long batchBytes) {

    /**
     * @param inspects whether it only looks at folders, and so reads plaintext and salvages nothing
     */
    static Encryption of(ShieldSettings settings, ConfiguredKeySource keys, boolean inspects) {
      SettingValues values = SettingValues.of(settings);
      DatabaseConfig database = DatabaseConfig.of(settings);
      return new Encryption(
          new KeyBridge(keys, settings.store()),
          keys.cachesOnDisk(),
          settings.store().getBytes(UTF_8),
          settings.cipher() == Cipher.CHACHA20_POLY1305,
          inspects || settings.readsPlaintext(),
          !inspects && database.salvage(),
          database.maxKeyAge().map(Duration::toSeconds).orElse(0L),
          values.get(Setting.WAL_BUFFER_BYTES).orElse(0),
          values.get(Setting.WAL_BUFFER_TIME).orElse(Duration.ofMillis(10)).toMillis(),
          values.get(Setting.ENCRYPT_THREADS).orElse(1),
          values.get(Setting.ENCRYPT_BATCH_BYTES).orElse(256 << 10));
    }
  }

  /**
   * @param locations the root, and then that of each kind of file; one that is not set is empty
   * @param cacheFolder empty for no cache of tables
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Placement(
      byte[][] locations,
      boolean trusted,
      boolean plainLogs,
      boolean logsRequired,
      boolean mapsWals,
      byte[] cacheFolder,
      long cacheBytes) {
    private static final long DEFAULT_CACHE_BYTES = 1L << 30;

    static Placement of(ShieldSettings settings, LazyStorage storage) {
      SettingValues values = SettingValues.of(settings);
      return new Placement(
          StorageLocations.settings().stream()
              .map(
                  setting ->
                      StorageLocations.locationOf(values, setting).map(storage::qualify).orElse(""))
              .map(location -> location.getBytes(UTF_8))
              .toArray(byte[][]::new),
          values.get(Setting.TRUSTED_DIR).isPresent(),
          values.get(Setting.PLAIN_LOGS).orElse(false),
          values.get(Setting.LOGS_REQUIRED).orElse(true),
          values.get(Setting.MAPS_WAL).orElse(true),
          values.get(Setting.TABLE_CACHE_DIR).map(Path::toString).orElse("").getBytes(UTF_8),
          values.get(Setting.TABLE_CACHE_BYTES).orElse(DEFAULT_CACHE_BYTES));
    }
  }
}
