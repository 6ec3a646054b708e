package org.shieldkv.ranger.internal.engine;

import static org.shieldkv.ranger.internal.engine.Mistakes.require;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Json;

/**
 * The enabled policies of a service, each with an id. Security zones and tag policies cannot be
 * evaluated, so denies stand in for them.
 */
final class PolicyList {
  static final int MAX_POLICIES = 200_000;

  private static final String WHAT = "The list of policies";
  private static final String TAG_PREFIX = ServiceDefinition.TYPE + ":";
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
          "securityZones",
          "serviceConfig");

  private final Principals principals;
  private final Roles roles;
  private final Mistakes mistakes;
  private final List<RangerPolicy> policies = new ArrayList<>();
  private long lastId;

  /** Fails only for what no author of a policy can cause, and for too many policies. */
  PolicyList(JsonNode reply, Principals principals, Roles roles, Mistakes mistakes) {
    this.principals = principals;
    this.roles = roles;
    this.mistakes = mistakes;
    Json.requireOnly(reply, REPLY_FIELDS, WHAT);
    String type = reply.path("serviceDef").path("name").asText(ServiceDefinition.TYPE);
    require(
        type.equals(ServiceDefinition.TYPE),
        WHAT,
        "is of a service of another type; check shield.ranger.service");
    List<JsonNode> listed = Json.list(reply, "policies", WHAT);
    require(listed.size() <= MAX_POLICIES, WHAT, "is over the limit of " + MAX_POLICIES);

    lastId = listed.stream().mapToLong(json -> json.path("id").asLong()).max().orElse(0);
    Set<Long> ids = new HashSet<>();
    for (JsonNode json : listed) {
      long id = json.hasNonNull("id") ? json.get("id").asLong() : ++lastId;
      String name = json.path("name").asText();
      if (!ids.add(id)) {
        mistakes.add(describe(id, name) + " has the id of another", "it has a new id");
        id = ++lastId;
      }
      if (isEnabled(json)) {
        add(json, id, name);
      }
    }
    Json.child(reply, "securityZones", WHAT)
        .properties()
        .forEach(zone -> addZone(zone.getKey(), zone.getValue()));
    Json.list(reply.path("tagPolicies"), "policies", WHAT).stream()
        .filter(PolicyList::isEnabled)
        .forEach(this::addTagPolicy);
  }

  static String describe(long id, String name) {
    return "Policy %s (\"%s\")".formatted(id, Printable.of(name));
  }

  List<RangerPolicy> policies() {
    return policies;
  }

  private static boolean isEnabled(JsonNode policy) {
    return !policy.path("isEnabled").isBoolean() || policy.get("isEnabled").asBoolean();
  }

  private void add(JsonNode json, long id, String name) {
    RangerPolicy policy =
        new SafePolicy(json, describe(id, name), principals, roles, mistakes).read();
    policy.setId(id);
    policy.setName(name);
    policies.add(policy);
  }

  /** A zone's own policies take the place of all others on its resources. */
  private void addZone(String name, JsonNode zone) {
    mistakes.add(
        "The zone \"%s\" includes this service, and SHIELD does not support security zones"
            .formatted(Printable.of(name)),
        "everybody is denied everything on the zone's resources");
    for (JsonNode values : zone.path("resources")) {
      ObjectNode resources = Json.object();
      values
          .properties()
          .forEach(each -> resources.putObject(each.getKey()).set("values", each.getValue()));
      addDenies("zone " + name, resources, List.of(SafePolicy.itemForAll()));
    }
  }

  /** Any resource could have the tag. */
  private void addTagPolicy(JsonNode policy) {
    if (policy.findValuesAsText("type").stream().noneMatch(type -> type.startsWith(TAG_PREFIX))) {
      return;
    }
    String name = policy.path("name").asText();
    mistakes.add(
        "SHIELD does not support tag policies, such as \"%s\"; unlink the tag service"
            .formatted(Printable.of(name)),
        "that policy allows nothing, and its denies hold on every resource, without their conditions");
    List<JsonNode> denies = new ArrayList<>();
    if (policy.path("isDenyAllElse").asBoolean()) {
      denies.add(SafePolicy.itemForAll());
    }
    for (JsonNode item : policy.path("denyPolicyItems")) {
      ObjectNode deny = Json.object();
      List.of("users", "groups", "roles").forEach(kind -> deny.set(kind, item.get(kind)));
      ArrayNode accesses = deny.putArray("accesses");
      item.path("accesses").findValuesAsText("type").stream()
          .filter(type -> type.startsWith(TAG_PREFIX))
          .forEach(type -> accesses.addObject().put("type", type.substring(TAG_PREFIX.length())));
      if (!accesses.isEmpty()) {
        denies.add(deny);
      }
    }
    addDenies("tag policy " + name, Json.object(), denies);
  }

  private void addDenies(String name, JsonNode resources, List<JsonNode> items) {
    List<JsonNode> sets = SafePolicy.widenedResources(resources);
    ObjectNode policy = Json.object().put("policyPriority", RangerPolicy.POLICY_PRIORITY_OVERRIDE);
    policy.set("resources", sets.get(0));
    policy.putArray("additionalResources").addAll(sets.subList(1, sets.size()));
    policy.putArray("denyPolicyItems").addAll(items);
    add(policy, ++lastId, name);
  }
}
