package org.shieldkv.ranger.internal.engine;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngine;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.condition.Attributes;
import org.shieldkv.ranger.internal.condition.Condition;
import org.shieldkv.ranger.internal.engine.Principals.Side;

/**
 * Finds whatever Ranger's engine would pass over in silence. It drops a condition that it cannot
 * evaluate and a date that it cannot parse, and so allows more than the author meant. Each check
 * throws at its first finding.
 *
 * @param what names the policy or the item in messages
 */
record PolicyCheck(String what) {
  private static final Set<String> POLICY_FIELDS =
      commonFieldsAnd(
          "service",
          "policyType",
          "policyPriority",
          "resourceSignature",
          "isAuditEnabled",
          "resources",
          "additionalResources",
          "conditions",
          "policyItems",
          "denyPolicyItems",
          "allowExceptions",
          "denyExceptions",
          "serviceType",
          "validitySchedules",
          "policyLabels",
          "zoneName",
          "isDenyAllElse");
  private static final Set<String> ITEM_FIELDS =
      Set.of("accesses", "users", "groups", "roles", "conditions", "delegateAdmin");
  private static final Set<String> ACCESSES =
      Set.of("read", "write", "delete", "admin", "key", "_ALL");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu/M/d H:m:s", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final Set<String> ZONES = Set.copyOf(Arrays.asList(TimeZone.getAvailableIDs()));

  /** The fields that both policies and roles have, and {@code own}. */
  static Set<String> commonFieldsAnd(String... own) {
    Set<String> fields = new HashSet<>(List.of(own));
    fields.addAll(List.of("id", "guid", "name", "description", "options", "isEnabled"));
    fields.addAll(List.of("createdBy", "createTime", "updatedBy", "updateTime", "version"));
    return Set.copyOf(fields);
  }

  /** What decides whether the rest of a policy can be understood at all. */
  void checkOutline(JsonNode policy) {
    Json.requireOnly(policy, POLICY_FIELDS, what);
    require(
        policy.path("policyType").asInt() == RangerPolicy.POLICY_TYPE_ACCESS,
        "is not an access policy");
    require(
        policy.path("zoneName").asText("").isEmpty(),
        "is in a security zone, which SHIELD does not support");
  }

  void checkResources(JsonNode resources) {
    require(isPair(resources), "must have the resources store and label, or store and keys");
    resources.properties().forEach(each -> checkResource(each.getKey(), each.getValue()));
  }

  static boolean isPair(JsonNode resources) {
    return resources.size() == 2
        && resources.has("store")
        && (resources.has("label") || resources.has("keys"));
  }

  void checkResource(String kind, JsonNode resource) {
    Json.requireOnly(resource, Set.of("values", "isExcludes", "isRecursive"), what);
    List<String> values = Json.texts(resource, "values", what);
    Json.bind(resource, RangerPolicy.RangerPolicyResource.class, what);
    // The engine takes no value for every value.
    require(!values.isEmpty(), "has no value for " + kind);
    for (String value : values) {
      String plain = value.replace(RangerPolicyEngine.USER_CURRENT, "_");
      require(
          plain.chars().noneMatch(c -> c == '{' || c == '}'),
          "has a macro or an expression other than {USER} in a resource");
      require(
          !value.isEmpty() && value.equals(Attributes.canonicalValue(value)),
          "has a resource that no name can match: it is empty, has spaces around it, or is not in NFC");
      require(
          !kind.equals("keys") || value.matches("(?i)create|read|compact|\\*"),
          "must have create, read, compact or * as keys");
    }
  }

  void checkFields(JsonNode item) {
    Json.requireOnly(item, ITEM_FIELDS, what);
  }

  /** {@code resources} are those of the item's policy. */
  void checkAccesses(JsonNode item, List<JsonNode> resources, Side side) {
    Set<String> fitting = new HashSet<>(Set.of("_ALL"));
    for (Access access : Access.values()) {
      if (resources.stream().anyMatch(each -> each.has(access.resource()))) {
        fitting.add(access.toString());
      }
    }
    List<JsonNode> accesses = Json.list(item, "accesses", what);
    boolean counts =
        accesses.stream()
            .filter(access -> access.path("isAllowed").asBoolean(true))
            .anyMatch(access -> fitting.contains(access.path("type").asText()));
    // Admin's pages make an item without accesses, which is only about editing the policy.
    boolean onlyDelegates =
        item.path("delegateAdmin").asBoolean() && (side == Side.GIVES || accesses.isEmpty());
    require(
        counts || onlyDelegates,
        "has an item without an access that counts: key goes with keys, the others with labels, and isAllowed must be true, in a deny too");
    // The engine skips an access that is switched off, and _ALL switches it on again.
    boolean mayBeOff =
        side == Side.GIVES
            && accesses.stream().noneMatch(access -> access.path("type").asText().equals("_ALL"));
    for (JsonNode access : accesses) {
      Json.requireOnly(access, Set.of("type", "isAllowed"), what);
      require(
          ACCESSES.contains(access.path("type").asText()),
          "has an access other than read, write, delete, key and admin");
      require(
          mayBeOff || access.path("isAllowed").asText("true").equals("true"),
          "has an access whose isAllowed is not true; list only the accesses that the item is for, in a deny too");
    }
  }

  void checkPrincipals(JsonNode item, Roles roles) {
    int named =
        Stream.of("users", "groups", "roles")
            .mapToInt(kind -> Json.texts(item, kind, what).size())
            .sum();
    require(named > 0, "has an item for nobody; for everybody, give it the group public");
    Json.texts(item, "roles", what).forEach(role -> roles.requireUsable(role, what));
  }

  void checkConditions(JsonNode owner) {
    for (JsonNode condition : Json.list(owner, "conditions", what)) {
      Json.requireOnly(condition, Set.of("type", "values"), what);
      String type = condition.path("type").asText();
      require(
          type.equals(ServiceDefinition.CONDITION),
          "has a condition of the type \"%s\"; SHIELD evaluates only \"attributes\""
              .formatted(Printable.of(type)));
      List<String> values = Json.texts(condition, "values", what);
      for (String value : values.isEmpty() ? List.of("") : values) {
        try {
          Condition.parse(value);
        } catch (ShieldException e) {
          throw Json.refusal(what, "has a mistake in a condition: " + e.getMessage());
        }
      }
    }
  }

  void checkSchedules(JsonNode policy) {
    Json.list(policy, "validitySchedules", what).forEach(this::checkSchedule);
  }

  private void checkSchedule(JsonNode schedule) {
    Json.requireOnly(schedule, Set.of("startTime", "endTime", "timeZone"), what);
    String zone = schedule.path("timeZone").asText("");
    require(zone.isEmpty() || ZONES.contains(zone), "has an unknown time zone");
    for (String field : List.of("startTime", "endTime")) {
      String time = schedule.path(field).asText("");
      try {
        require(
            time.isEmpty() || LocalDateTime.parse(time, TIME).getYear() > 1970,
            "has a time before 1971");
      } catch (DateTimeParseException e) {
        throw Json.refusal(what, "must have a time like 2026/05/03 12:00:00 as " + field);
      }
    }
  }

  private void require(boolean condition, String problem) {
    Mistakes.require(condition, what, problem);
  }
}
