package org.shieldkv.server.internal.store.backend;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.IndexKind;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.rocksdb.internal.proofs.VerifiableWriter;

/**
 * The settings of the guarded store's back end.
 *
 * @param folder that of the store, in {@code shield.server.dir}
 * @param index present if the store keeps its values in logs
 * @param valueLogs their location, if it is not in {@code folder}
 */
public record BackendConfig(
    Path folder,
    String anchorName,
    long cacheBytes,
    boolean hasProofs,
    Optional<IndexKind> index,
    Optional<String> indexTable,
    Optional<String> valueLogs,
    Duration timeout) {
  public static final String DEFAULT_ANCHOR_NAME = "guarded";

  private static final long DEFAULT_CACHE_BYTES = 256 << 20;

  /** Refuses settings that are missing, or that would have no effect. It touches no file. */
  public static BackendConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    Path folder = folderIn(settings);
    check(values);
    return new BackendConfig(
        folder,
        values.ofAnchor().get(Setting.ANCHOR_NAME).orElse(DEFAULT_ANCHOR_NAME),
        values.get(Setting.STORE_CACHE_BYTES).orElse(DEFAULT_CACHE_BYTES),
        hasProofs(values),
        values.get(Setting.INDEX),
        values.get(Setting.INDEX_TABLE),
        values.get(Setting.VALUES),
        values.serviceTimeout());
  }

  /** Without the checks of {@link #of}. */
  public static Path folderIn(ShieldSettings settings) {
    return SettingValues.of(settings).require(Setting.SERVER_DIR, "The store role").resolve("db");
  }

  private static boolean hasProofs(SettingValues values) {
    return values.get(Setting.PROOFS).orElse(false);
  }

  private static void check(SettingValues values) {
    IndexKind kind = values.get(Setting.INDEX).orElse(null);
    SettingValues anchored = values.ofAnchor();
    if (kind == IndexKind.TRUSTED) {
      values.require(Setting.TRUSTED_DIR, "shield.server.index=trusted");
      refuse(anchored, "with shield.server.index=trusted", Setting.ANCHOR, Setting.PLAIN_LOGS);
    } else {
      anchored.require(Setting.ANCHOR, "The store role");
    }
    if (!hasProofs(values)) {
      refuse(values, "without shield.server.proofs=true", Setting.RETENTION, Setting.KEPT_DIGESTS);
    } else if (kind == null) {
      VerifiableWriter.requireAnchored(values.toSettings());
    } else {
      refuse(values, "with shield.server.index", Setting.PROOFS);
    }
    if (kind != IndexKind.HBASE) {
      refuse(values, "without shield.server.index=hbase", Setting.INDEX_TABLE);
    }
    if (kind == null) {
      refuse(values, "without shield.server.index", Setting.VALUES);
      return;
    }
    if (kind != IndexKind.TRUSTED) {
      refuse(values, "without shield.server.index=trusted", Setting.TRUSTED_DIR);
    }
    StorageLocations.settings()
        .forEach(setting -> refuse(values, "with shield.server.index", setting));
    if (anchored.get(Setting.ANCHOR_PERIODIC).orElse(false)) {
      throw new ShieldException(
          Reason.SETTINGS,
          "With shield.server.index the anchor counts each sync; remove shield.anchor.mode, and use no TPM");
    }
  }

  private static void refuse(SettingValues values, String when, Setting<?>... settings) {
    for (Setting<?> setting : settings) {
      if (values.get(setting).isPresent()) {
        throw new ShieldException(
            Reason.SETTINGS, setting + " has no effect " + when + "; remove it");
      }
    }
  }
}
