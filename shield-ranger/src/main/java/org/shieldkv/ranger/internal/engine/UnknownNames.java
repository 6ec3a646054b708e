package org.shieldkv.ranger.internal.engine;

import static org.shieldkv.ranger.internal.engine.Explanation.listed;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.shieldkv.internal.settings.Names;
import org.shieldkv.internal.text.EditDistance;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.condition.Condition;

/** Points out denies that name a user, a group or an attribute that nobody has. */
final class UnknownNames {
  /** Finding the nearest name goes through all names. */
  private static final int MAX_WARNINGS = 100;

  private final Users users;
  private final List<String> warnings = new ArrayList<>();

  private UnknownNames(Users users) {
    this.users = users;
  }

  static List<String> in(List<RangerPolicy> policies, Users users) {
    UnknownNames found = new UnknownNames(users);
    policies.forEach(found::check);
    return found.warnings;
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
    listed(item.getUsers()).forEach(user -> check(what, "user", user, users.userNames()));
    listed(item.getGroups()).forEach(group -> check(what, "group", group, users.groupNames()));
    checkAttributes(what, listed(item.getConditions()));
  }

  private void checkAttributes(
      String what, List<RangerPolicy.RangerPolicyItemCondition> conditions) {
    conditions.stream()
        .flatMap(condition -> condition.getValues().stream())
        .flatMap(text -> Condition.attributesIn(text).stream())
        .distinct()
        .forEach(name -> check(what, "attribute", name, users.attributeNames()));
  }

  private void check(String what, String kind, String name, Set<String> known) {
    if (known.contains(name) || warnings.size() == MAX_WARNINGS) {
      return;
    }
    String folded = Names.folded(name);
    String nearest =
        known.stream()
            .filter(each -> !each.startsWith("{"))
            .map(each -> Map.entry(each, EditDistance.between(folded, Names.folded(each))))
            .min(Map.Entry.<String, Integer>comparingByValue().thenComparing(Map.Entry::getKey))
            .map(each -> "; the nearest is \"" + Printable.of(each.getKey()) + "\"")
            .orElse("");
    warnings.add(
        "%s the %s \"%s\", a name that nobody has%s"
            .formatted(what, kind, Printable.of(name), nearest));
  }
}
