package org.shieldkv.server.internal.audit;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/**
 * One line of the audit log, for one thread. It takes names and fingerprints, and never a secret.
 */
public final class AuditLine {
  /** How a request ended. */
  public enum Outcome {
    ALLOWED,
    DENIED,
    /** Past the rate limit. */
    THROTTLED,
    /** The server could not decide, or could not do what it had allowed. */
    FAILED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Map<String, Object> fields = new LinkedHashMap<>();

  /** Sets a field to text, a number, a boolean or a list of those. */
  public AuditLine with(String name, Object value) {
    fields.put(name, value);
    return this;
  }

  /** A copy with an outcome. */
  public AuditLine ended(Outcome outcome) {
    AuditLine copy = new AuditLine();
    copy.fields.putAll(fields);
    return copy.with("outcome", outcome.toString());
  }

  Map<String, Object> fields() {
    return fields;
  }
}
