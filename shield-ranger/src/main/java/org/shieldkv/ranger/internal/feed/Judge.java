package org.shieldkv.ranger.internal.feed;

import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ranger.internal.engine.Access;
import org.shieldkv.ranger.internal.engine.Request;
import org.shieldkv.ranger.internal.engine.Rules;
import org.shieldkv.ranger.internal.engine.Verdict;

/** Decides by the policies of one moment. Take a new one for each request. Thread-safe. */
public final class Judge {
  private final Rules rules;
  private final AuditSinks sinks;

  Judge(Rules rules, AuditSinks sinks) {
    this.rules = rules;
    this.sinks = sinks;
  }

  /** Refuses a caller whom Ranger does not know, and audits that as a denial on the whole store. */
  public void admit(Caller caller, String store) {
    Optional<String> refusal = rules.refusalOf(caller.user());
    if (refusal.isPresent()) {
      sinks.record(caller, new Request(store, "*", Access.READ), Verdict.STRANGER);
      throw new ShieldException(Reason.DENIED, refusal.get());
    }
  }

  /** Also tells Ranger's audit sinks. */
  public boolean allows(Caller caller, Request request) {
    Verdict verdict = rules.decide(caller.user(), request);
    if (verdict.audited()) {
      sinks.record(caller, request, verdict);
    }
    return verdict.allowed();
  }

  /** The same answer, without the audit. */
  public boolean wouldAllow(Caller caller, Request request) {
    return rules.decide(caller.user(), request).allowed();
  }
}
