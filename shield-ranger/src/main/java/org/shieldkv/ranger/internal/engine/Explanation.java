package org.shieldkv.ranger.internal.engine;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngine;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.condition.Condition;

/** Says what bears on a decision. The decision itself is the engine's. */
final class Explanation {
  private final PolicyEngine engine;
  private final User user;
  private final AccessRequest request;
  private final Set<String> roles;
  private final List<String> lines = new ArrayList<>();

  Explanation(PolicyEngine engine, User user, AccessRequest request) {
    this.engine = engine;
    this.user = user;
    this.request = request;
    this.roles = engine.rolesOf(user);
  }

  List<String> lines() {
    lines.add(
        "User %s: groups %s, roles %s, attributes [%s]"
            .formatted(
                user.name(),
                user.groups(),
                roles.stream().filter(Roles::isShown).toList(),
                user.attributes()));
    if (user.hasHiddenAttributes()) {
      lines.add(
          "It must also be allowed with the attributes of hidden groups: [%s]"
              .formatted(user.unhidden()));
    }
    AccessDecision verdict = engine.decide(user, request);
    String cause =
        verdict.allowed()
            ? "the service names the user or a group as super"
            : "no policy allows it";
    for (RangerPolicy policy : engine.policiesOn(user, request)) {
      String name = "%s (\"%s\")".formatted(policy.getId(), policy.getName());
      cause = policy.getId() == verdict.policy() ? "by policy " + name : cause;
      lines.add(
          "Policy "
              + name
              + (policy.getPolicyPriority() == RangerPolicy.POLICY_PRIORITY_OVERRIDE
                  ? ", which overrides others"
                  : "")
              + (listed(policy.getValiditySchedules()).isEmpty() ? "" : ", at certain times")
              + (policy.getIsDenyAllElse() ? ", which denies all else" : "")
              + outcomes(policy.getConditions()));
      add("deny", policy.getDenyPolicyItems());
      add("exception to deny", policy.getDenyExceptions());
      add("allow", policy.getPolicyItems());
      add("exception to allow", policy.getAllowExceptions());
    }
    lines.add((verdict.allowed() ? "Allowed: " : "Denied: ") + cause);
    return lines.stream().map(Printable::of).toList();
  }

  private void add(String kind, @Nullable List<RangerPolicy.RangerPolicyItem> items) {
    for (RangerPolicy.RangerPolicyItem item : listed(items)) {
      if (listed(item.getAccesses()).stream()
          .anyMatch(
              access ->
                  access.getIsAllowed()
                      && Set.of("_ALL", request.access().toString()).contains(access.getType()))) {
        lines.add(
            "  "
                + kind
                + (isFor(item)
                    ? ": is for this user" + outcomes(item.getConditions())
                    : ": names neither this user nor a group or role of theirs"));
      }
    }
  }

  /** Ranger's classes have null for some of the lists that their JSON leaves out. */
  static <T> List<T> listed(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }

  private boolean isFor(RangerPolicy.RangerPolicyItem item) {
    return listed(item.getUsers()).contains(user.name())
        || listed(item.getUsers()).contains(RangerPolicyEngine.USER_CURRENT)
        || listed(item.getGroups()).contains(RangerPolicyEngine.GROUP_PUBLIC)
        || !Collections.disjoint(listed(item.getGroups()), user.groups())
        || !Collections.disjoint(listed(item.getRoles()), roles);
  }

  private String outcomes(@Nullable List<RangerPolicy.RangerPolicyItemCondition> conditions) {
    return listed(conditions).stream()
        .flatMap(condition -> condition.getValues().stream())
        .map(this::outcome)
        .collect(joining());
  }

  private String outcome(String text) {
    Condition condition = Condition.parse(text);
    boolean holds = condition.holdsFor(user.attributes());
    return "; %s is %s".formatted(text.strip(), holds)
        + (condition.holdsFor(user.unhidden()) == holds
            ? ""
            : ", but %s with hidden groups".formatted(!holds));
  }
}
