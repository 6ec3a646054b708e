package org.shieldkv.ranger.internal.engine;

import com.fasterxml.jackson.databind.JsonNode;
import java.text.Normalizer;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngine;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.Text;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.condition.Condition;

/**
 * Refuses whatever Ranger's engine would pass over in silence. It drops a condition that it cannot
 * evaluate and a date that it cannot parse, and so allows more than the author meant.
 */
final class PolicyCheck {
  static final int MAX_POLICIES = 200_000;

  private static final List<String> ITEM_LISTS =
      List.of("policyItems", "denyPolicyItems", "allowExceptions", "denyExceptions");
  private static final Set<String> REPLY_FIELDS =
      Set.of(
          "serviceName",
          "serviceId",
          "policyVersion",
          "policyUpdateTime",
          "policies",
          "serviceDef",
          "auditMode",
          "tagPolicies",
          "serviceConfig");
  private static final Set<String> POLICY_FIELDS =
      Set.of(
          "id",
          "guid",
          "isEnabled",
          "createdBy",
          "updatedBy",
          "createTime",
          "updateTime",
          "version",
          "service",
          "name",
          "policyType",
          "policyPriority",
          "description",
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
          "options",
          "validitySchedules",
          "policyLabels",
          "zoneName",
          "isDenyAllElse");
  private static final Set<String> ITEM_FIELDS =
      Set.of("accesses", "users", "groups", "roles", "conditions", "delegateAdmin");
  private static final Set<String> ROLE_FIELDS =
      Set.of(
          "id",
          "guid",
          "isEnabled",
          "createdBy",
          "updatedBy",
          "createTime",
          "updateTime",
          "version",
          "name",
          "description",
          "options",
          "users",
          "groups",
          "roles",
          "createdByUser");
  private static final Set<String> ACCESSES =
      Set.of("read", "write", "delete", "admin", "key", "_ALL");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu/M/d H:m:s", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final Set<String> ZONES = Set.copyOf(Arrays.asList(TimeZone.getAvailableIDs()));

  private final Set<String> roles = new HashSet<>();

  /** Checks the roles. */
  PolicyCheck(JsonNode reply) {
    String what = "The list of roles";
    Json.requireOnly(
        reply, Set.of("serviceName", "roleVersion", "roleUpdateTime", "rangerRoles"), what);
    for (JsonNode role : Json.list(reply, "rangerRoles", what)) {
      Json.requireOnly(role, ROLE_FIELDS, "A role");
      require(
          role.path("name").isTextual() && roles.add(role.get("name").asText()),
          "A role",
          "has no name of its own");
      require(
          role.path("isEnabled").asBoolean(true),
          "A role",
          "is disabled, which Ranger's engine does not heed; delete it");
      for (String kind : List.of("users", "groups", "roles")) {
        for (JsonNode member : Json.list(role, kind, "A role")) {
          require(
              member.path("name").isTextual(),
              "A role",
              "must list its members like {\"name\": \"alice\"}");
        }
      }
    }
    for (JsonNode role : Json.list(reply, "rangerRoles", what)) {
      Json.list(role, "roles", what)
          .forEach(inner -> requireRole(inner.get("name").asText(), "A role"));
    }
  }

  /** The enabled policies, each with an id. */
  List<RangerPolicy> policiesOf(JsonNode reply) {
    String what = "The list of policies";
    require(
        reply.path("securityZones").isEmpty(),
        what,
        "uses security zones, which SHIELD does not support");
    Json.requireOnly(reply, REPLY_FIELDS, what);
    require(
        reply
            .path("serviceDef")
            .path("name")
            .asText(ServiceDefinition.TYPE)
            .equals(ServiceDefinition.TYPE),
        what,
        "is of a service of another type; check shield.ranger.service");
    require(
        reply.path("tagPolicies").path("policies").findValuesAsText("type").stream()
            .noneMatch(type -> type.startsWith(ServiceDefinition.TYPE + ":")),
        what,
        "has tag policies, which SHIELD does not support; unlink the tag service");
    List<JsonNode> listed = Json.list(reply, "policies", what);
    require(listed.size() <= MAX_POLICIES, what, "is over the limit of " + MAX_POLICIES);

    List<RangerPolicy> policies = new ArrayList<>();
    Set<Long> ids = new HashSet<>();
    long lastId = listed.stream().mapToLong(json -> json.path("id").asLong()).max().orElse(0);
    for (JsonNode json : listed) {
      long id = json.hasNonNull("id") ? json.get("id").asLong() : ++lastId;
      String name = "Policy %s (\"%s\")".formatted(id, Printable.of(json.path("name").asText()));
      require(ids.add(id), name, "has the id of another");
      if (!json.path("isEnabled").isBoolean() || json.get("isEnabled").asBoolean()) {
        checkPolicy(json, name);
        RangerPolicy policy = Json.bind(json, RangerPolicy.class, name);
        policy.setId(id);
        policy.setName(json.path("name").asText());
        policies.add(policy);
      }
    }
    return policies;
  }

  private void checkPolicy(JsonNode policy, String what) {
    Json.requireOnly(policy, POLICY_FIELDS, what);
    require(
        policy.path("policyType").asInt() == RangerPolicy.POLICY_TYPE_ACCESS,
        what,
        "is not an access policy");
    require(
        policy.path("zoneName").asText("").isEmpty(),
        what,
        "is in a security zone, which SHIELD does not support");
    checkResources(Json.child(policy, "resources", what), what);
    Json.list(policy, "additionalResources", what).forEach(more -> checkResources(more, what));
    Json.list(policy, "validitySchedules", what).forEach(schedule -> checkSchedule(schedule, what));
    checkConditions(policy, what);
    Set<String> fitting = new HashSet<>(Set.of("_ALL"));
    for (Access access : Access.values()) {
      if (Stream.of("resources", "additionalResources")
          .anyMatch(field -> policy.path(field).findValue(access.resource()) != null)) {
        fitting.add(access.toString());
      }
    }
    for (String items : ITEM_LISTS) {
      Json.list(policy, items, what)
          .forEach(item -> checkItem(item, fitting, what + ", in " + items + ","));
    }
  }

  private static void checkResources(JsonNode resources, String what) {
    require(
        resources.size() == 2
            && resources.has("store")
            && (resources.has("label") || resources.has("keys")),
        what,
        "must have the resources store and label, or store and keys");
    for (Map.Entry<String, JsonNode> resource : resources.properties()) {
      Json.requireOnly(resource.getValue(), Set.of("values", "isExcludes", "isRecursive"), what);
      List<String> values = Json.texts(resource.getValue(), "values", what);
      // The engine takes no value for every value.
      require(!values.isEmpty(), what, "has no value for " + resource.getKey());
      for (String value : values) {
        String plain = value.replace(RangerPolicyEngine.USER_CURRENT, "_");
        require(
            plain.chars().noneMatch(c -> c == '{' || c == '}'),
            what,
            "has a macro or an expression other than {USER} in a resource");
        require(
            !value.isEmpty()
                && value.contentEquals(Text.strip(value))
                && Normalizer.isNormalized(value, Normalizer.Form.NFC),
            what,
            "has a resource that no name can match: it is empty, has spaces around it, or is not in NFC");
        require(
            !resource.getKey().equals("keys") || value.matches("(?i)create|read|compact|\\*"),
            what,
            "must have create, read, compact or * as keys");
      }
    }
  }

  private void checkItem(JsonNode item, Set<String> fitting, String what) {
    Json.requireOnly(item, ITEM_FIELDS, what);
    List<JsonNode> accesses = Json.list(item, "accesses", what);
    require(
        accesses.stream()
                .anyMatch(
                    access ->
                        access.path("isAllowed").asBoolean(true)
                            && fitting.contains(access.path("type").asText()))
            || item.path("delegateAdmin").asBoolean(),
        what,
        "has an item without an access that counts: key goes with keys, the others with labels, and isAllowed must be true, in a deny too");
    for (JsonNode access : accesses) {
      Json.requireOnly(access, Set.of("type", "isAllowed"), what);
      require(
          ACCESSES.contains(access.path("type").asText()),
          what,
          "has an access other than read, write, delete, key and admin");
    }
    require(
        Stream.of("users", "groups", "roles")
                .mapToInt(kind -> Json.texts(item, kind, what).size())
                .sum()
            > 0,
        what,
        "has an item for nobody; for everybody, give it the group public");
    for (String role : Json.texts(item, "roles", what)) {
      requireRole(role, what);
    }
    checkConditions(item, what);
  }

  private void requireRole(String role, String what) {
    require(roles.contains(role), what, "names the unknown role " + Printable.of(role));
  }

  private static void checkConditions(JsonNode owner, String what) {
    for (JsonNode condition : Json.list(owner, "conditions", what)) {
      Json.requireOnly(condition, Set.of("type", "values"), what);
      String type = condition.path("type").asText();
      require(
          type.equals(ServiceDefinition.CONDITION),
          what,
          "has a condition of the type \""
              + Printable.of(type)
              + "\"; SHIELD evaluates only \"attributes\"");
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

  private static void checkSchedule(JsonNode schedule, String what) {
    Json.requireOnly(schedule, Set.of("startTime", "endTime", "timeZone"), what);
    String zone = schedule.path("timeZone").asText("");
    require(zone.isEmpty() || ZONES.contains(zone), what, "has an unknown time zone");
    for (String field : List.of("startTime", "endTime")) {
      String time = schedule.path(field).asText("");
      try {
        require(
            time.isEmpty() || LocalDateTime.parse(time, TIME).getYear() > 1970,
            what,
            "has a time before 1971");
      } catch (DateTimeParseException e) {
        throw Json.refusal(what, "must have a time like 2026/05/03 12:00:00 as " + field);
      }
    }
  }

  private static void require(boolean condition, String what, String problem) {
    if (!condition) {
      throw Json.refusal(what, problem);
    }
  }
}
