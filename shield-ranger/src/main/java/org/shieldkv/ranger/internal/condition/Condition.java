package org.shieldkv.ranger.internal.condition;

import java.util.List;
import java.util.Set;
import org.shieldkv.ShieldException.Reason;

/** A compiled condition. Immutable. */
@FunctionalInterface
public interface Condition {
  boolean holdsFor(Attributes attributes);

  /** A mistake fails with {@link Reason#SETTINGS}, and its position. */
  static Condition parse(String text) {
    return new ConditionParser(text).parse();
  }

  /** The canonical names of the attributes that it compares. */
  static Set<String> attributesIn(String text) {
    ConditionParser parser = new ConditionParser(text);
    parser.parse();
    return parser.names();
  }

  static Condition anyOf(List<Condition> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : attributes -> parts.stream().anyMatch(part -> part.holdsFor(attributes));
  }

  static Condition allOf(List<Condition> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : attributes -> parts.stream().allMatch(part -> part.holdsFor(attributes));
  }
}
