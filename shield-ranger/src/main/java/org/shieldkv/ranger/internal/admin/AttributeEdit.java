package org.shieldkv.ranger.internal.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.TreeMap;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ranger.internal.condition.Attributes;

/** Changes the attributes of one user, as Admin and policy files both hold them. */
public final class AttributeEdit {
  private static final int MAX_VALUE_CHARS = 1024;

  private AttributeEdit() {}

  /** An empty value removes the attribute. Those that are not named stay. */
  public static void apply(ObjectNode attributes, Map<String, String> changes) {
    new TreeMap<>(changes).forEach((name, value) -> set(attributes, name, value));
  }

  private static void set(ObjectNode attributes, String name, String value) {
    if (!Attributes.isName(name)) {
      throw new ShieldException(
          Reason.ARGUMENT,
          "An attribute's name starts with a letter, and has up to 128 letters, digits, _, . and -");
    }
    if (value.length() > MAX_VALUE_CHARS || value.chars().anyMatch(Character::isISOControl)) {
      throw new ShieldException(
          Reason.ARGUMENT,
          "The value of %s must have up to %s characters, and no control characters"
              .formatted(name, MAX_VALUE_CHARS));
    }
    // Another spelling of the name would keep its old value alive.
    String canonical = Attributes.canonicalName(name);
    attributes
        .properties()
        .removeIf(old -> Attributes.canonicalName(old.getKey()).equals(canonical));
    if (!value.isBlank()) {
      attributes.put(name, value.strip());
    }
  }
}
