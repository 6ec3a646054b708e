package org.shieldkv.ranger.internal.condition;

import java.math.BigDecimal;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/** The leaves of a condition. None holds for a user who lacks the attribute. */
final class AttributeComparison {
  private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,30}(\\.\\d{1,30})?");

  private AttributeComparison() {}

  static Condition among(String name, Set<String> values) {
    return attributes -> attributes.get(name).stream().anyMatch(values::contains);
  }

  static Condition notAmong(String name, Set<String> values) {
    return attributes ->
        !attributes.get(name).isEmpty()
            && attributes.get(name).stream().noneMatch(values::contains);
  }

  /** {@code order} is given the sign of the attribute less the bound. */
  static Condition ordered(String name, BigDecimal bound, IntPredicate order) {
    return attributes ->
        attributes.get(name).stream()
            .anyMatch(
                value -> isNumber(value) && order.test(new BigDecimal(value).compareTo(bound)));
  }

  static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }
}
