package org.shieldkv.ranger.internal.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngine;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.condition.Attributes;

/** Ranger's user store, checked. */
final class Users {
  private static final String WHAT = "The list of users";
  private static final Set<String> FIELDS =
      Set.of(
          "userStoreVersion",
          "userStoreUpdateTime",
          "userAttrMapping",
          "groupAttrMapping",
          "userGroupMapping",
          "userCloudIdMapping",
          "groupCloudIdMapping");

  private Users() {}

  static Map<String, User> byName(JsonNode store) {
    Json.requireOnly(store, FIELDS, WHAT);
    Map<String, Map<String, String>> ofGroups = attributes(store, "groupAttrMapping");
    ObjectNode memberships = Json.child(store, "userGroupMapping", WHAT);
    Map<String, User> users = new HashMap<>();
    attributes(store, "userAttrMapping")
        .forEach(
            (name, own) -> {
              Set<String> groups = new TreeSet<>(Json.texts(memberships, name, WHAT));
              List<Map<String, String>> inherited =
                  Stream.concat(groups.stream(), Stream.of(RangerPolicyEngine.GROUP_PUBLIC))
                      .map(group -> ofGroups.getOrDefault(group, Map.of()))
                      .toList();
              users.put(name, new User(name, groups, Attributes.of(own, inherited)));
            });
    // Ranger lists its macros as users, and {USER} in a label would make a pattern of a wildcard.
    users.keySet().removeIf(name -> name.chars().anyMatch(c -> "*?{}".indexOf(c) >= 0));
    return users;
  }

  private static Map<String, Map<String, String>> attributes(JsonNode store, String field) {
    ObjectNode owners = Json.child(store, field, WHAT);
    Map<String, Map<String, String>> all = new HashMap<>();
    for (Map.Entry<String, JsonNode> owner : owners.properties()) {
      Map<String, String> own = new HashMap<>();
      for (Map.Entry<String, JsonNode> each :
          Json.child(owners, owner.getKey(), WHAT).properties()) {
        if (each.getValue().isContainerNode()) {
          throw Json.refusal(
              WHAT,
              "must have text as attribute %s of %s; commas separate several values"
                  .formatted(Printable.of(each.getKey()), Printable.of(owner.getKey())));
        }
        own.put(each.getKey(), each.getValue().asText(""));
      }
      all.put(owner.getKey(), own);
    }
    return all;
  }
}
