package org.shieldkv.server.internal.role;

import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.RoleName;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** Refuses settings that the server's roles would pass over, since they were meant to protect. */
public final class RoleRules {
  private RoleRules() {}

  public static void check(SettingValues values) {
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
        && RoleRules.class.getResource("/org/shieldkv/ranger/PolicyFile.class") == null) {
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
