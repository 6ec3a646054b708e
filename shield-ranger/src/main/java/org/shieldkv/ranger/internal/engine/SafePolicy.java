package org.shieldkv.ranger.internal.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngine;
import org.shieldkv.ShieldException;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.condition.Attributes;
import org.shieldkv.ranger.internal.engine.Principals.Side;

/**
 * Makes of one policy what the engine can be given. Whatever cannot be evaluated is read so that it
 * allows the least: a part that gives access is dropped, and one that takes it away is widened.
 */
final class SafePolicy {
  private static final List<String> ITEM_LISTS =
      List.of("policyItems", "denyPolicyItems", "allowExceptions", "denyExceptions");
  private static final Set<String> TAKING_LISTS = Set.of("denyPolicyItems", "allowExceptions");

  private final Principals principals;
  private final Roles roles;
  private final Mistakes mistakes;
  private final JsonNode written;
  private final String what;
  private final PolicyCheck check;

  /**
   * The first is the policy's {@code resources}, and the others its {@code additionalResources}.
   */
  private final List<JsonNode> resources = new ArrayList<>();

  /** {@code what} names the policy in messages. */
  SafePolicy(JsonNode written, String what, Principals principals, Roles roles, Mistakes mistakes) {
    this.written = written;
    this.what = what;
    this.check = new PolicyCheck(what);
    this.principals = principals;
    this.roles = roles;
    this.mistakes = mistakes;
  }

  /** To be called once. */
  RangerPolicy read() {
    boolean resourcesAreExact = readResources();
    try {
      check.checkOutline(written);
      return bind(withSafeParts(resourcesAreExact));
    } catch (ShieldException e) {
      mistakes.add(
          String.valueOf(e.getMessage()), "everybody is denied everything on its resources");
      int priority =
          Math.max(RangerPolicy.POLICY_PRIORITY_OVERRIDE, written.path("policyPriority").asInt());
      ObjectNode denial = Json.object().put("policyPriority", priority);
      denial.putArray("denyPolicyItems").add(itemForAll());
      return bind(denial);
    }
  }

  /** An item for everybody and every access. */
  static ObjectNode itemForAll() {
    return forEverybody(withEveryAccess(Json.object()));
  }

  private static ObjectNode forEverybody(ObjectNode item) {
    item.remove(List.of("users", "roles"));
    item.putArray("groups").add(RangerPolicyEngine.GROUP_PUBLIC);
    return item;
  }

  private static ObjectNode withEveryAccess(ObjectNode item) {
    item.putArray("accesses").addObject().put("type", "_ALL");
    return item;
  }

  private RangerPolicy bind(ObjectNode policy) {
    policy.set("resources", resources.get(0));
    policy.putArray("additionalResources").addAll(resources.subList(1, resources.size()));
    return Json.bind(policy.without(List.of("id", "name")), RangerPolicy.class, what);
  }

  private ObjectNode withSafeParts(boolean resourcesAreExact) {
    ObjectNode policy = Json.object().setAll((ObjectNode) written);
    String effect = "the policy allows nothing, and its denies hold ";
    boolean allows = resourcesAreExact;
    if (!mistakes.passes(() -> check.checkConditions(written), effect + "without that condition")) {
      policy.remove("conditions");
      allows = false;
    }
    if (!mistakes.passes(() -> check.checkSchedules(written), effect + "at all times")) {
      policy.remove("validitySchedules");
      allows = false;
    }
    for (String list : ITEM_LISTS) {
      ArrayNode items = policy.putArray(list);
      Side side = TAKING_LISTS.contains(list) ? Side.TAKES : Side.GIVES;
      for (JsonNode item : Json.list(written, list, what)) {
        PolicyCheck itemCheck = new PolicyCheck(what + ", in " + list + ",");
        if (side == Side.TAKES) {
          items.add(withRangersNames(widened(item, itemCheck), side));
        } else if (mistakes.passes(() -> checkItem(item, itemCheck), "that item is ignored")) {
          items.add(withRangersNames(Json.object().setAll((ObjectNode) item), side));
        }
      }
    }
    return allows ? policy : policy.without("policyItems");
  }

  private void checkItem(JsonNode item, PolicyCheck itemCheck) {
    itemCheck.checkFields(item);
    itemCheck.checkAccesses(item, resources, Side.GIVES);
    itemCheck.checkPrincipals(item, roles);
    itemCheck.checkConditions(item);
  }

  private ObjectNode widened(JsonNode item, PolicyCheck itemCheck) {
    String effect = "that item holds ";
    if (!mistakes.passes(
        () -> itemCheck.checkFields(item), effect + "for everybody and every access")) {
      return itemForAll();
    }
    ObjectNode wide = Json.object().setAll((ObjectNode) item);
    if (!mistakes.passes(
        () -> itemCheck.checkAccesses(item, resources, Side.TAKES), effect + "for every access")) {
      withEveryAccess(wide);
    }
    if (!mistakes.passes(() -> itemCheck.checkPrincipals(item, roles), effect + "for everybody")) {
      forEverybody(wide);
    }
    if (!mistakes.passes(
        () -> itemCheck.checkConditions(item), effect + "without its conditions")) {
      wide.remove("conditions");
    }
    return wide;
  }

  private ObjectNode withRangersNames(ObjectNode item, Side side) {
    principals.users(side, Json.texts(item, "users", what)).forEach(item.putArray("users")::add);
    principals.groups(side, Json.texts(item, "groups", what)).forEach(item.putArray("groups")::add);
    roles.names(side, Json.texts(item, "roles", what)).forEach(item.putArray("roles")::add);
    return item;
  }

  /** Returns false if any had to be widened. */
  private boolean readResources() {
    String effect =
        "the policy allows nothing, and its denies hold on all that the resource could mean";
    List<JsonNode> sets = new ArrayList<>(List.of(written.path("resources")));
    boolean exact =
        mistakes.passes(() -> sets.addAll(Json.list(written, "additionalResources", what)), effect);
    if (!exact) {
      resources.addAll(widenedResources(Json.object()));
    }
    for (JsonNode set : sets) {
      boolean good = mistakes.passes(() -> check.checkResources(set), effect);
      resources.addAll(good ? List.of(set) : widenedResources(set));
      exact &= good;
    }
    return exact;
  }

  /** Sets of resources that pass the check, and cover all that {@code set} could mean. */
  static List<JsonNode> widenedResources(JsonNode set) {
    boolean pair = PolicyCheck.isPair(set);
    List<JsonNode> sets = new ArrayList<>();
    for (String leaf : List.of("label", "keys")) {
      if (!pair || set.has(leaf)) {
        ObjectNode wide = Json.object().set("store", widenedResource("store", set.path("store")));
        sets.add(wide.set(leaf, pair ? widenedResource(leaf, set.get(leaf)) : everything()));
      }
    }
    return sets;
  }

  private static JsonNode widenedResource(String kind, JsonNode resource) {
    try {
      ObjectNode tidy = resource instanceof ObjectNode object ? object.deepCopy() : Json.object();
      Json.texts(resource, "values", kind).stream()
          .map(Attributes::canonicalValue)
          .forEach(tidy.putArray("values")::add);
      new PolicyCheck(kind).checkResource(kind, tidy);
      return tidy;
    } catch (ShieldException e) {
      return everything();
    }
  }

  private static JsonNode everything() {
    ObjectNode resource = Json.object();
    resource.putArray("values").add("*");
    return resource;
  }
}
