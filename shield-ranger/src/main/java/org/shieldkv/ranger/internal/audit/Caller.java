package org.shieldkv.ranger.internal.audit;

/**
 * Who makes a request.
 *
 * @param address for the audit; empty if it is not known
 */
public record Caller(String user, String address) {}
