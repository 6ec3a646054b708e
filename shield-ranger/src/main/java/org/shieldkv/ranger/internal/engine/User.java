package org.shieldkv.ranger.internal.engine;

import java.util.Set;
import org.shieldkv.ranger.internal.condition.Attributes;

/**
 * One of Ranger's users.
 *
 * @param attributes without those of hidden groups
 * @param unhidden what they would be if no group were hidden. Access must be allowed with both
 */
record User(String name, Set<String> groups, Attributes attributes, Attributes unhidden) {
  boolean hasHiddenAttributes() {
    return !attributes.equals(unhidden);
  }
}
