package org.shieldkv.ranger.internal.bundle;

import java.util.Set;

/**
 * The fields of a bundle's users. Those for disabled names are SHIELD's, and the others Ranger's.
 */
public final class UserFields {
  public static final String VERSION = "userStoreVersion";
  public static final String USERS = "userAttrMapping";
  public static final String GROUPS = "groupAttrMapping";
  public static final String MEMBERSHIPS = "userGroupMapping";

  /** It is there, even if empty, whenever the users come from Admin's lists of accounts. */
  public static final String DISABLED_USERS = "disabledUsers";

  public static final String DISABLED_GROUPS = "disabledGroups";

  public static final Set<String> ALL =
      Set.of(
          VERSION,
          USERS,
          GROUPS,
          MEMBERSHIPS,
          DISABLED_USERS,
          DISABLED_GROUPS,
          "userStoreUpdateTime",
          "userCloudIdMapping",
          "groupCloudIdMapping");

  private UserFields() {}
}
