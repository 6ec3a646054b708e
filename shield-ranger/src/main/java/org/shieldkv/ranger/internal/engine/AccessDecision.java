package org.shieldkv.ranger.internal.engine;

/**
 * What Ranger's engine decided.
 *
 * @param policy the id of the policy that decided, or -1
 * @param audited whether the policies and the service's audit filters want it recorded
 */
public record AccessDecision(boolean allowed, long policy, long policyVersion, boolean audited) {
  /** For a user whom Ranger does not know. */
  public static final AccessDecision UNKNOWN_USER = new AccessDecision(false, -1, 0, true);
}
