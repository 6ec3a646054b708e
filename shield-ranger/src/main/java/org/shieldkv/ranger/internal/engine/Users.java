package org.shieldkv.ranger.internal.engine;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toUnmodifiableSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngine;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.bundle.UserFields;
import org.shieldkv.ranger.internal.condition.Attributes;

/** Ranger's users and groups. A user whose entry, or whose group's, has a mistake is left out. */
final class Users {
  private static final String WHAT = "The list of users";

  final Mistakes mistakes = new Mistakes();
  final Set<String> userNames;
  final Set<String> groupNames;

  /** The disabled names that no account has. */
  final Set<String> unknownDisabledUsers;

  /** The disabled names of groups that have neither an entry nor a member. */
  final Set<String> unknownDisabledGroups;

  final Set<String> attributeNames = new HashSet<>();
  final Principals principals;

  private final Map<String, User> byName = new HashMap<>();
  private final Set<String> disabled;

  Users(JsonNode store) {
    Json.requireOnly(store, UserFields.ALL, WHAT);
    userNames = names(store, UserFields.USERS, RangerPolicyEngine.USER_CURRENT);
    groupNames = names(store, UserFields.GROUPS, RangerPolicyEngine.GROUP_PUBLIC);
    disabled = disabledAmong(userNames, store, UserFields.DISABLED_USERS);
    Set<String> hidden = disabledAmong(groupNames, store, UserFields.DISABLED_GROUPS);
    unknownDisabledUsers = addMissing(userNames, disabled);
    unknownDisabledGroups = addMissing(groupNames, hidden);
    principals =
        new Principals(
            NameMatcher.of(userNames.stream()), NameMatcher.of(groupNames.stream()), hidden);

    Set<String> brokenGroups = new HashSet<>();
    Set<String> leftOut = new HashSet<>(disabled);
    Map<String, Map<String, String>> ofGroups =
        attributes(
            store, UserFields.GROUPS, brokenGroups, "the group's members are denied everything");
    Map<String, Map<String, String>> ofUsers =
        attributes(store, UserFields.USERS, leftOut, "the user is denied everything");
    Map<String, Set<String>> memberships = memberships(store, leftOut);
    ofUsers.forEach(
        (name, own) -> {
          Set<String> groups = memberships.getOrDefault(name, Set.of());
          List<String> sources =
              Stream.concat(groups.stream(), Stream.of(RangerPolicyEngine.GROUP_PUBLIC)).toList();
          // Ranger lists its macros as users, and {USER} in a label would make a pattern of a
          // wildcard.
          if (!leftOut.contains(name)
              && sources.stream().noneMatch(brokenGroups::contains)
              && name.chars().noneMatch(c -> "*?{}".indexOf(c) >= 0)) {
            Attributes all = united(own, sources.stream(), ofGroups);
            Attributes shown =
                Collections.disjoint(sources, hidden)
                    ? all
                    : united(own, sources.stream().filter(not(hidden::contains)), ofGroups);
            attributeNames.addAll(all.values().keySet());
            byName.put(name, new User(name, groups, shown, all));
          }
        });
  }

  Optional<User> find(String name) {
    return Optional.ofNullable(byName.get(name))
        .or(() -> principals.users().one(name).map(byName::get));
  }

  /** Why {@link #find} has found nobody. */
  String absenceOf(String name) {
    Optional<String> known = principals.users().one(name).filter(userNames::contains);
    if (known.isEmpty()) {
      return "The policies' list of users has no " + Printable.of(name);
    }
    return "The account of %s %s"
        .formatted(
            Printable.of(known.get()),
            disabled.contains(known.get())
                ? "is disabled in Ranger, or has been deleted"
                : "cannot be used; 'shield policy check' says why");
  }

  private static Set<String> names(JsonNode store, String mapping, String builtIn) {
    Set<String> names = new HashSet<>(Set.of(builtIn));
    Json.child(store, mapping, WHAT).fieldNames().forEachRemaining(names::add);
    return names;
  }

  /** See {@link UserFields#MAPPING_OF_DISABLED}. A name that nobody has gets its folded form. */
  private static Set<String> disabledAmong(Set<String> known, JsonNode store, String list) {
    NameMatcher spellings = NameMatcher.of(known.stream());
    return Json.texts(store, list, WHAT).stream()
        .flatMap(name -> known.contains(name) ? Stream.of(name) : spellings.all(name).stream())
        .collect(toUnmodifiableSet());
  }

  /** Returns those that were missing. */
  private static Set<String> addMissing(Set<String> known, Set<String> names) {
    Set<String> missing = new TreeSet<>(names);
    missing.removeAll(known);
    known.addAll(missing);
    return missing;
  }

  private static Attributes united(
      Map<String, String> own, Stream<String> groups, Map<String, Map<String, String>> ofGroups) {
    return Attributes.of(own, groups.map(group -> ofGroups.getOrDefault(group, Map.of())).toList());
  }

  private Map<String, Set<String>> memberships(JsonNode store, Set<String> leftOut) {
    ObjectNode mapping = Json.child(store, UserFields.MEMBERSHIPS, WHAT);
    Map<String, Set<String>> all = new HashMap<>();
    for (Map.Entry<String, JsonNode> entry : mapping.properties()) {
      String name = entry.getKey();
      Runnable reading =
          () -> {
            Set<String> groups =
                all.computeIfAbsent(exactly(principals.users(), name), first -> new TreeSet<>());
            Json.texts(mapping, name, WHAT)
                .forEach(group -> groups.add(exactly(principals.groups(), group)));
            groupNames.addAll(groups);
            groups.forEach(unknownDisabledGroups::remove);
          };
      if (!mistakes.passes(reading, "the user is denied everything")) {
        leftOut.addAll(principals.users().all(name));
      }
    }
    return all;
  }

  private static String exactly(NameMatcher spellings, String name) {
    return spellings
        .one(name)
        .orElseThrow(
            () ->
                Json.refusal(
                    WHAT,
                    "has the name %s, which could be any of %s"
                        .formatted(Printable.of(name), Printable.of(spellings.all(name)))));
  }

  private Map<String, Map<String, String>> attributes(
      JsonNode store, String field, Set<String> broken, String effect) {
    ObjectNode owners = Json.child(store, field, WHAT);
    Map<String, Map<String, String>> all = new HashMap<>();
    for (Map.Entry<String, JsonNode> entry : owners.properties()) {
      String owner = entry.getKey();
      if (!mistakes.passes(() -> all.put(owner, attributesOf(owner, entry.getValue())), effect)) {
        broken.add(owner);
      }
    }
    return all;
  }

  private static Map<String, String> attributesOf(String owner, JsonNode json) {
    if (!json.isObject() && !json.isNull()) {
      throw Json.refusal(
          WHAT, "must have a JSON object as the attributes of " + Printable.of(owner));
    }
    Map<String, String> own = new HashMap<>();
    for (Map.Entry<String, JsonNode> each : json.properties()) {
      if (each.getValue().isContainerNode()) {
        throw Json.refusal(
            WHAT,
            "must have text as attribute %s of %s; commas separate several values"
                .formatted(Printable.of(each.getKey()), Printable.of(owner)));
      }
      own.put(each.getKey(), each.getValue().asText(""));
    }
    return own;
  }
}
