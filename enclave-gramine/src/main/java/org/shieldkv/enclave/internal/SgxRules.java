package org.shieldkv.enclave.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.AnchorLocation;
import org.shieldkv.internal.settings.IndexKind;
import org.shieldkv.internal.settings.RoleName;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.server.internal.store.SealedConfig;

/**
 * What the settings must be where the host is not trusted. The build checks, and the server too.
 */
public final class SgxRules {
  private SgxRules() {}

  public static void check(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    require(
        values.roles().equals(Set.of(RoleName.STORE)),
        "only the store role runs; set shield.server.roles=store");
    Path sealed = values.require(Setting.SEALED, "On SGX, the server");
    require(
        values.get(Setting.ANCHOR).orElse(null) instanceof AnchorLocation.InService,
        "the anchor must be off the host, and reached over TLS; set shield.anchor=service");
    require(
        !values.get(Setting.ANCHOR_PERIODIC).orElse(false),
        "the host has the clock, and could stretch the anchor's window; remove shield.anchor.mode");
    require(
        values.get(Setting.TRUSTED_DIR).isEmpty(),
        "no folder of the host is trusted; remove shield.trusted.dir");
    require(
        values.get(Setting.INDEX).filter(IndexKind.ROCKSDB::equals).isEmpty(),
        "plain RocksDB would parse the host's bytes with C++ inside the enclave; set shield.server.index to hbase or mvstore");
    for (Setting<Path> secret : Setting.SEALED_SECRETS) {
      require(
          values.get(secret).stream().allMatch(file -> SealedConfig.holds(sealed, file)),
          "the host could read "
              + secret
              + "; name a file in shield.server.sealed, and send it with 'shield enclave secret'");
    }
    requireApart(sealed, Setting.SERVER_DIR, values.get(Setting.SERVER_DIR));
    requireApart(
        sealed, Setting.VALUES, values.get(Setting.VALUES).flatMap(StorageLocations::localPathOf));
    for (Setting<Path> file :
        List.of(
            Setting.AUDIT_FILE,
            Setting.POLICY_FILE,
            Setting.HADOOP_KEYTAB,
            Setting.ANCHOR_PASSWORD_FILE)) {
      requireApart(sealed, file, values.get(file));
    }
  }

  private static void requireApart(Path sealed, Setting<?> setting, Optional<Path> path) {
    require(
        path.stream().noneMatch(named -> Overlaps.isWithin(named, sealed)),
        setting
            + " cannot lie in shield.server.sealed, where no recovery export would save it; move it out");
    require(
        path.stream().noneMatch(named -> Overlaps.isWithin(sealed, named)),
        "shield.server.sealed cannot lie in "
            + setting
            + ", which is open to the host and is replaced by a restore; move it out");
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new ShieldException(Reason.SETTINGS, "On SGX, " + problem);
    }
  }
}
