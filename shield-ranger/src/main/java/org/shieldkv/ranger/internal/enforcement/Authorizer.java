package org.shieldkv.ranger.internal.enforcement;

import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ranger.internal.audit.AuditSinks;
import org.shieldkv.ranger.internal.audit.Caller;
import org.shieldkv.ranger.internal.engine.Access;
import org.shieldkv.ranger.internal.engine.AccessDecision;
import org.shieldkv.ranger.internal.engine.AccessRequest;
import org.shieldkv.ranger.internal.engine.Rules;

/** Decides by the policies of one moment. Take a new one for each request. Thread-safe. */
public final class Authorizer {
  private final Rules rules;
  private final AuditSinks sinks;

  Authorizer(Rules rules, AuditSinks sinks) {
    this.rules = rules;
    this.sinks = sinks;
  }

  /** Refuses a caller whom Ranger does not know, and audits that as a denial on the whole store. */
  public void admit(Caller caller, String store) {
    Optional<String> refusal = rules.refusalOf(caller.user());
    if (refusal.isPresent()) {
      sinks.record(caller, new AccessRequest(store, "*", Access.READ), AccessDecision.UNKNOWN_USER);
      throw new ShieldException(Reason.DENIED, refusal.get());
    }
  }

  /** Also tells Ranger's audit sinks. */
  public boolean allows(Caller caller, AccessRequest request) {
    AccessDecision verdict = rules.decide(caller.user(), request);
    if (verdict.audited()) {
      sinks.record(caller, request, verdict);
    }
    return verdict.allowed();
  }

  /** The same answer, without the audit. */
  public boolean wouldAllow(Caller caller, AccessRequest request) {
    return rules.decide(caller.user(), request).allowed();
  }
}
