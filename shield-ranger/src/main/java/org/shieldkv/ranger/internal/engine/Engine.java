package org.shieldkv.ranger.internal.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.ranger.authorization.hadoop.config.RangerPluginConfig;
import org.apache.ranger.plugin.model.RangerPolicy;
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
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.bundle.Part;

/** Ranger's engine, over policies and roles that have been checked. Thread-safe. */
final class Engine {
  private final List<RangerPolicy> policies;
  private final RangerServiceDef definition = ServiceDefinition.forEngine();
  private final RangerPolicyEngine engine;
  private final boolean timed;

  Engine(Bundle bundle) {
    ObjectNode reply = bundle.get(Part.POLICIES);
    policies = new PolicyCheck(bundle.get(Part.ROLES)).policiesOf(reply);
    policies.forEach(policy -> policy.setService(bundle.service()));
    timed = policies.stream().anyMatch(policy -> !policy.getValiditySchedules().isEmpty());

    ObjectNode outline = Json.object().setAll(reply);
    ServicePolicies service =
        Json.bind(
            outline.retain("policyVersion", "auditMode", "serviceConfig"),
            ServicePolicies.class,
            "The list of policies");
    service.setServiceName(bundle.service());
    service.setServiceDef(definition);
    service.setPolicies(new ArrayList<>(policies));
    RangerRoles roles = Json.bind(bundle.get(Part.ROLES), RangerRoles.class, "The list of roles");
    try {
      engine =
          new RangerPolicyEngineImpl(
              service, new RangerPluginContext(configuration(bundle.service())), roles);
    } catch (RuntimeException e) {
      throw new ShieldException(
          Reason.SETTINGS, "Ranger's engine refuses the policies: " + Printable.of(e), e);
    }
  }

  /** Whether a decision can change with the time alone. */
  boolean isTimed() {
    return timed;
  }

  Verdict decide(User user, Request request) {
    RangerAccessResult result =
        engine.evaluatePolicies(toRanger(user, request), RangerPolicy.POLICY_TYPE_ACCESS, null);
    engine.evaluateAuditPolicies(result);
    return new Verdict(
        result.getIsAllowed(),
        result.getPolicyId(),
        Objects.requireNonNullElse(result.getPolicyVersion(), 0L),
        result.getIsAudited());
  }

  Set<String> rolesOf(User user) {
    return new TreeSet<>(engine.getRolesFromUserAndGroups(user.name(), user.groups()));
  }

  /** Those whose resources match. It goes through them all. */
  List<RangerPolicy> policiesOn(User user, Request request) {
    RangerAccessRequest asked = toRanger(user, request);
    engine.evaluatePolicies(asked, RangerPolicy.POLICY_TYPE_ACCESS, null);
    return policies.stream()
        .filter(
            policy ->
                Stream.concat(
                        Stream.of(policy.getResources()),
                        Stream.ofNullable(policy.getAdditionalResources()).flatMap(List::stream))
                    .anyMatch(
                        resources -> {
                          RangerDefaultPolicyResourceMatcher matcher =
                              new RangerDefaultPolicyResourceMatcher();
                          matcher.setServiceDef(definition);
                          matcher.setPolicyResources(resources);
                          matcher.init();
                          return matcher.isMatch(asked.getResource(), asked.getContext());
                        }))
        .toList();
  }

  private static RangerAccessRequest toRanger(User user, Request request) {
    RangerAccessResourceImpl resource = new RangerAccessResourceImpl();
    resource.setValue("store", request.store());
    resource.setValue(request.access().resource(), request.name());
    RangerAccessRequestImpl asked =
        new RangerAccessRequestImpl(
            resource, request.access().toString(), user.name(), user.groups(), null);
    asked.setAction(request.access().toString());
    asked.getContext().put(AttributeEvaluator.CONTEXT, user.attributes());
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
