package org.shieldkv.ranger.internal.engine;

import static org.shieldkv.ranger.internal.engine.Mistakes.require;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.ranger.plugin.model.RangerRole;
import org.apache.ranger.plugin.util.RangerRoles;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.engine.Principals.Side;

/**
 * Ranger's roles. One that has a mistake, or contains one that has, cannot be used. The engine gets
 * each of the others once for each {@link Side}, since its members may differ between them.
 */
final class Roles {
  private static final String WHAT = "The list of roles";
  private static final String EFFECT = "an item that names the role has a mistake too";

  /** Starts the engine's name of a role for {@link Side#TAKES}. Ranger's names cannot have it. */
  private static final String TAKES_MARK = "\n";

  private static final Set<String> ROLE_FIELDS =
      PolicyCheck.commonFieldsAnd("users", "groups", "roles", "createdByUser");

  private final Map<String, JsonNode> byName = new LinkedHashMap<>();
  private final Set<String> broken = new HashSet<>();
  private final NameMatcher spellings;

  Roles(JsonNode reply, Mistakes mistakes) {
    Json.requireOnly(
        reply, Set.of("serviceName", "roleVersion", "roleUpdateTime", "rangerRoles"), WHAT);
    List<JsonNode> listed = Json.list(reply, "rangerRoles", WHAT);
    listed.forEach(role -> byName.putIfAbsent(nameOf(role), role));
    spellings = NameMatcher.of(byName.keySet().stream());

    Set<String> seen = new HashSet<>();
    Deque<String> failed = new ArrayDeque<>();
    Map<String, List<String>> containers = new HashMap<>();
    for (JsonNode role : listed) {
      String name = nameOf(role);
      if (mistakes.passes(() -> check(role, seen.add(name)), EFFECT)) {
        members(role, "roles").stream()
            .flatMap(inner -> spellings.all(inner).stream())
            .forEach(
                inner -> containers.computeIfAbsent(inner, first -> new ArrayList<>()).add(name));
      } else {
        failed.add(name);
      }
    }
    while (!failed.isEmpty()) {
      String name = failed.remove();
      if (broken.add(name)) {
        failed.addAll(containers.getOrDefault(name, List.of()));
      }
    }
  }

  /** Whether a role of the engine is one to show to a person. */
  static boolean isShown(String role) {
    return !role.startsWith(TAKES_MARK);
  }

  /** Ranger's name of a role of the engine. */
  static String shown(String role) {
    return isShown(role) ? role : role.substring(TAKES_MARK.length());
  }

  void requireUsable(String role, String what) {
    requireKnown(role, what);
    if (spellings.all(role).stream().anyMatch(broken::contains)) {
      throw Json.refusal(what, "names the role " + Printable.of(role) + ", which has a mistake");
    }
  }

  /** The engine's names of these roles. */
  List<String> names(Side side, Collection<String> roles) {
    return roles.stream()
        .flatMap(role -> side.meanings(spellings, role))
        .map(role -> engineName(side, role))
        .toList();
  }

  RangerRoles forEngine(Principals principals) {
    Set<RangerRole> all = new HashSet<>();
    byName.forEach(
        (name, json) -> {
          for (Side side : broken.contains(name) ? List.<Side>of() : List.of(Side.values())) {
            RangerRole role = new RangerRole();
            role.setName(engineName(side, name));
            role.setUsers(asMembers(principals.users(side, members(json, "users"))));
            role.setGroups(asMembers(principals.groups(side, members(json, "groups"))));
            role.setRoles(asMembers(names(side, members(json, "roles"))));
            all.add(role);
          }
        });
    RangerRoles roles = new RangerRoles();
    roles.setRangerRoles(all);
    return roles;
  }

  private void check(JsonNode role, boolean isFirstOfItsName) {
    String what = "The role \"" + Printable.of(nameOf(role)) + "\"";
    Json.requireOnly(role, ROLE_FIELDS, what);
    require(
        role.path("name").isTextual() && isShown(nameOf(role)) && isFirstOfItsName,
        what,
        "has no name of its own");
    require(
        role.path("isEnabled").asBoolean(true),
        what,
        "is disabled, which Ranger's engine does not heed; delete it");
    for (String kind : List.of("users", "groups", "roles")) {
      require(
          Json.list(role, kind, what).stream().allMatch(member -> member.path("name").isTextual()),
          what,
          "must list its members like {\"name\": \"alice\"}");
    }
    members(role, "roles").forEach(inner -> requireKnown(inner, what));
  }

  private void requireKnown(String role, String what) {
    if (!byName.keySet().containsAll(spellings.all(role))) {
      throw Json.refusal(what, "names the unknown role " + Printable.of(role));
    }
  }

  private static String engineName(Side side, String role) {
    return side == Side.TAKES ? TAKES_MARK + role : role;
  }

  private static String nameOf(JsonNode owner) {
    return owner.path("name").asText();
  }

  private static List<String> members(JsonNode role, String kind) {
    return Json.list(role, kind, WHAT).stream().map(Roles::nameOf).toList();
  }

  private static List<RangerRole.RoleMember> asMembers(List<String> names) {
    return names.stream().map(name -> new RangerRole.RoleMember(name, false)).toList();
  }
}
