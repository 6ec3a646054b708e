package org.shieldkv.ranger.internal.engine;

import static org.shieldkv.ranger.internal.engine.Explanation.listed;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.apache.ranger.plugin.model.RangerRole;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.internal.text.EditDistance;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.condition.Condition;

/**
 * Points out names that nobody has, where they are meant to take access away: in denies, in the
 * roles that those name, and in the lists of disabled users and groups.
 */
final class UnknownNames {
  /** Finding the nearest name goes through all names. */
  private static final int MAX_WARNINGS = 100;

  private final PolicyEngine engine;
  private final Users users;
  private final List<String> warnings = new ArrayList<>();

  /** A role's members are pointed out once, with the first deny that reaches it. */
  private final Set<String> checkedRoles = new HashSet<>();

  private UnknownNames(PolicyEngine engine, Users users) {
    this.engine = engine;
    this.users = users;
  }

  static List<String> in(PolicyEngine engine, Users users) {
    UnknownNames found = new UnknownNames(engine, users);
    engine.policies.forEach(found::check);
    found.checkDisabled("user", users.unknownDisabledUsers, users.userNames);
    found.checkDisabled("group", users.unknownDisabledGroups, users.groupNames);
    return found.warnings;
  }

  private void checkDisabled(String kind, Set<String> unknown, Set<String> all) {
    Set<String> known = new HashSet<>(all);
    known.removeAll(unknown);
    unknown.forEach(name -> check("The list of users disables", kind, name, known));
  }

  private void check(RangerPolicy policy) {
    String what = PolicyList.describe(policy.getId(), policy.getName());
    if (!listed(policy.getDenyPolicyItems()).isEmpty() || policy.getIsDenyAllElse()) {
      checkAttributes(what + " denies by", listed(policy.getConditions()));
    }
    listed(policy.getDenyPolicyItems()).forEach(item -> check(what + " has a deny for", item));
    listed(policy.getAllowExceptions())
        .forEach(item -> check(what + " has an exception to its allows for", item));
  }

  private void check(String what, RangerPolicy.RangerPolicyItem item) {
    listed(item.getUsers()).forEach(user -> check(what, "user", user, users.userNames));
    listed(item.getGroups()).forEach(group -> check(what, "group", group, users.groupNames));
    listed(item.getRoles()).forEach(role -> checkRole(what, role));
    checkAttributes(what, listed(item.getConditions()));
  }

  private void checkRole(String what, String named) {
    Deque<String> pending = new ArrayDeque<>(List.of(named));
    while (!pending.isEmpty()) {
      String name = pending.remove();
      if (checkedRoles.add(name)) {
        RangerRole role = engine.role(name);
        String inner = "whose inner role \"" + Printable.of(Roles.shown(name)) + "\"";
        String place =
            "%s the role \"%s\", %s has"
                .formatted(
                    what, Printable.of(Roles.shown(named)), name.equals(named) ? "which" : inner);
        listed(role.getUsers())
            .forEach(user -> check(place, "user", user.getName(), users.userNames));
        listed(role.getGroups())
            .forEach(group -> check(place, "group", group.getName(), users.groupNames));
        listed(role.getRoles()).forEach(member -> pending.add(member.getName()));
      }
    }
  }

  private void checkAttributes(
      String what, List<RangerPolicy.RangerPolicyItemCondition> conditions) {
    conditions.stream()
        .flatMap(condition -> condition.getValues().stream())
        .flatMap(text -> Condition.attributesIn(text).stream())
        .distinct()
        .forEach(name -> check(what, "attribute", name, users.attributeNames));
  }

  private void check(String what, String kind, String name, Set<String> known) {
    if (known.contains(name) || warnings.size() == MAX_WARNINGS) {
      return;
    }
    String folded = CanonicalNames.folded(name);
    String nearest =
        known.stream()
            .filter(each -> !each.startsWith("{"))
            .map(each -> Map.entry(each, EditDistance.between(folded, CanonicalNames.folded(each))))
            .min(Map.Entry.<String, Integer>comparingByValue().thenComparing(Map.Entry::getKey))
            .map(each -> "; the nearest is \"" + Printable.of(each.getKey()) + "\"")
            .orElse("");
    warnings.add(
        "%s the %s \"%s\", a name that nobody has%s"
            .formatted(what, kind, Printable.of(name), nearest));
  }
}
