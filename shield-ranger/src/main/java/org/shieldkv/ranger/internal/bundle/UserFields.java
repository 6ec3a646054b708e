package org.shieldkv.ranger.internal.bundle;

import java.util.Map;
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

  /**
   * The mapping that each list of disabled names refers to. A name means the entry that it spells
   * exactly, and without one, every entry that differs only in letter case or surrounding spaces.
   */
  public static final Map<String, String> MAPPING_OF_DISABLED =
      Map.of(DISABLED_USERS, USERS, DISABLED_GROUPS, GROUPS);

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
