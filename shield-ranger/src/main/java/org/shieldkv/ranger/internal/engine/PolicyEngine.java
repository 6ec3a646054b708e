package org.shieldkv.ranger.internal.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.apache.ranger.authorization.hadoop.config.RangerPluginConfig;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.apache.ranger.plugin.model.RangerRole;
import org.apache.ranger.plugin.model.RangerServiceDef;
import org.apache.ranger.plugin.policyengine.RangerAccessRequest;
import org.apache.ranger.plugin.policyengine.RangerAccessRequestImpl;
import org.apache.ranger.plugin.policyengine.RangerAccessResourceImpl;
import org.apache.ranger.plugin.policyengine.RangerAccessResult;
import org.apache.ranger.plugin.policyengine.RangerPluginContext;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngine;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngineImpl;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngineOptions;
import org.apache.ranger.plugin.policyresourcematcher.RangerDefaultPolicyResourceMatcher;
import org.apache.ranger.plugin.util.RangerRoles;
import org.apache.ranger.plugin.util.ServicePolicies;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Bundle;
import org.shieldkv.ranger.internal.bundle.BundlePart;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.condition.Attributes;
import org.shieldkv.ranger.internal.engine.Principals.Side;

/** Ranger's engine, over policies and roles that have been checked. Thread-safe. */
final class PolicyEngine {
  final List<RangerPolicy> policies;
  final Mistakes mistakes = new Mistakes();

  /** Whether a decision can change with the time alone. */
  final boolean isTimed;

  private final RangerServiceDef definition = ServiceDefinition.forEngine();
  private final RangerPolicyEngine engine;
  private final Map<String, RangerRole> rolesByName = new HashMap<>();

  PolicyEngine(Bundle bundle, Principals principals) {
    ObjectNode reply = bundle.get(BundlePart.POLICIES);
    Roles roles = new Roles(bundle.get(BundlePart.ROLES), mistakes);
    policies = new PolicyList(reply, principals, roles, mistakes).policies();
    policies.forEach(policy -> policy.setService(bundle.service()));
    isTimed = policies.stream().anyMatch(policy -> !policy.getValiditySchedules().isEmpty());

    ObjectNode outline = Json.object().setAll(reply);
    ServicePolicies service =
        Json.bind(
            outline.retain("policyVersion", "auditMode", "serviceConfig"),
            ServicePolicies.class,
            "The list of policies");
    service.setServiceName(bundle.service());
    service.setServiceDef(definition);
    service.setPolicies(new ArrayList<>(policies));
    respell(service, RangerPolicyEngine.PLUGIN_SUPER_USERS, principals::users);
    respell(service, RangerPolicyEngine.PLUGIN_SUPER_GROUPS, principals::groups);
    RangerRoles forEngine = roles.forEngine(principals);
    forEngine.getRangerRoles().forEach(role -> rolesByName.put(role.getName(), role));
    try {
      engine =
          new RangerPolicyEngineImpl(
              service, new RangerPluginContext(configuration(bundle.service())), forEngine);
    } catch (RuntimeException e) {
      throw new ShieldException(
          Reason.SETTINGS, "Ranger's engine refuses the policies: " + Printable.of(e), e);
    }
  }

  /** A role that one of the {@link #policies} or another role names. */
  RangerRole role(String name) {
    return Objects.requireNonNull(rolesByName.get(name));
  }

  AccessDecision decide(User user, AccessRequest request) {
    AccessDecision verdict = decide(toRanger(user, user.attributes(), request));
    if (!verdict.allowed() || !user.hasHiddenAttributes()) {
      return verdict;
    }
    AccessDecision unhidden = decide(toRanger(user, user.unhidden(), request));
    return unhidden.allowed() ? verdict : unhidden;
  }

  private AccessDecision decide(RangerAccessRequest asked) {
    RangerAccessResult result =
        engine.evaluatePolicies(asked, RangerPolicy.POLICY_TYPE_ACCESS, null);
    engine.evaluateAuditPolicies(result);
    return new AccessDecision(
        result.getIsAllowed(),
        result.getPolicyId(),
        Objects.requireNonNullElse(result.getPolicyVersion(), 0L),
        result.getIsAudited());
  }

  Set<String> rolesOf(User user) {
    return new TreeSet<>(engine.getRolesFromUserAndGroups(user.name(), user.groups()));
  }

  /** Those whose resources match. It goes through them all. */
  List<RangerPolicy> policiesOn(User user, AccessRequest request) {
    RangerAccessRequest asked = toRanger(user, user.attributes(), request);
    engine.evaluatePolicies(asked, RangerPolicy.POLICY_TYPE_ACCESS, null);
    return policies.stream().filter(policy -> covers(policy, asked)).toList();
  }

  private boolean covers(RangerPolicy policy, RangerAccessRequest asked) {
    List<Map<String, RangerPolicy.RangerPolicyResource>> sets =
        new ArrayList<>(List.of(policy.getResources()));
    sets.addAll(Explanation.listed(policy.getAdditionalResources()));
    for (Map<String, RangerPolicy.RangerPolicyResource> resources : sets) {
      RangerDefaultPolicyResourceMatcher matcher = new RangerDefaultPolicyResourceMatcher();
      matcher.setServiceDef(definition);
      matcher.setPolicyResources(resources);
      matcher.init();
      if (matcher.isMatch(asked.getResource(), asked.getContext())) {
        return true;
      }
    }
    return false;
  }

  /** Gives the names in a setting of the service the spelling that Ranger has for them. */
  private static void respell(
      ServicePolicies service,
      String setting,
      BiFunction<Side, List<String>, List<String>> spelling) {
    Map<String, String> config = service.getServiceConfig();
    String names = config == null ? null : config.get(setting);
    if (config != null && names != null) {
      config.put(
          setting, String.join(",", spelling.apply(Side.GIVES, List.of(names.split(",", -1)))));
    }
  }

  private static RangerAccessRequest toRanger(
      User user, Attributes attributes, AccessRequest request) {
    RangerAccessResourceImpl resource = new RangerAccessResourceImpl();
    resource.setValue("store", request.store());
    resource.setValue(request.access().resource(), request.name());
    RangerAccessRequestImpl asked =
        new RangerAccessRequestImpl(
            resource, request.access().toString(), user.name(), user.groups(), null);
    asked.setAction(request.access().toString());
    asked.getContext().put(AttributeEvaluator.CONTEXT, attributes);
    return asked;
  }

  private static RangerPluginConfig configuration(String service) {
    RangerPolicyEngineOptions options = new RangerPolicyEngineOptions();
    options.disableContextEnrichers = true;
    options.disableTagPolicyEvaluation = true;
    // That cache takes a lock, and ours holds the same.
    options.cacheAuditResults = false;
    RangerPluginConfig configuration =
        new RangerPluginConfig(
            ServiceDefinition.TYPE, service, ServiceDefinition.TYPE, "", "", options);
    // It has read any ranger-*.xml that lay about, which could turn denies off.
    configuration.clear();
    return configuration;
  }
}
