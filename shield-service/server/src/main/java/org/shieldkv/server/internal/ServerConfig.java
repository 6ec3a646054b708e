package org.shieldkv.server.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Address;
import org.shieldkv.internal.settings.RoleName;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** The {@code shield.server} settings that hold for every role. */
public record ServerConfig(
    Set<RoleName> roles,
    Address listen,
    Optional<Address> metrics,
    Optional<Integer> rate,
    Path auditFile) {
  public static ServerConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    check(values);
    return new ServerConfig(
        values.roles(),
        values.get(Setting.LISTEN).orElse(new Address(Address.LOOPBACK, Address.SERVICE_PORT)),
        values.get(Setting.METRICS),
        values.get(Setting.RATE),
        auditFile(values));
  }

  private static Path auditFile(SettingValues values) {
    if (values.roles().equals(Set.of(RoleName.COMPACTION))) {
      return values.require(Setting.AUDIT_FILE, "A worker");
    }
    if (values.get(Setting.ZOOKEEPER).isPresent()) {
      return values.require(Setting.AUDIT_FILE, "A replica");
    }
    String user = "A server without shield.server.zookeeper";
    return values
        .get(Setting.AUDIT_FILE)
        .orElseGet(() -> values.require(Setting.SERVER_DIR, user).resolve("audit.log"));
  }

  /** Refuses settings that the roles would pass over, since they were meant to protect. */
  private static void check(SettingValues values) {
    boolean store = values.roles().contains(RoleName.STORE);
    require(
        !store || values.roles().size() == 1,
        "The store role runs in a server of its own; remove the others from shield.server.roles");
    require(
        !store || values.hasPolicies(),
        "The store role needs policies; set shield.ranger.url or shield.policy.file");
    for (Setting<?> setting : List.of(Setting.USERS, Setting.SEALED)) {
      require(
          store || values.get(setting).isEmpty(),
          setting + " is for the store role; remove it, or set shield.server.roles=store");
    }
    require(
        values.hasPolicies() || values.get(Setting.RANGER_AUDIT).isEmpty(),
        "shield.ranger.audit has no effect without shield.ranger.url or shield.policy.file");
    if (values.hasPolicies()
        && ServerConfig.class.getResource("/org/shieldkv/ranger/PolicyFile.class") == null) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "Ranger's policies need org.shieldkv:shield-ranger on the class path; add that dependency");
    }
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new ShieldException(Reason.SETTINGS, message);
    }
  }
}
