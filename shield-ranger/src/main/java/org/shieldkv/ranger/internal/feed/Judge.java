package org.shieldkv.ranger.internal.feed;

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

  /** Whether Ranger knows the caller. A stranger is audited as denied on the whole store. */
  public boolean admits(Caller caller, String store) {
    if (!rules.knows(caller.user())) {
      sinks.record(caller, new Request(store, "*", Access.READ), Verdict.STRANGER);
      return false;
    }
    return true;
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

  Rules rules() {
    return rules;
  }
}
