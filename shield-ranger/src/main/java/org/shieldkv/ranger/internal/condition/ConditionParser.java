package org.shieldkv.ranger.internal.condition;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Text;

/**
 * Parses one condition.
 *
 * <pre>
 * any  = all {"or" all}
 * all  = term {"and" term}
 * term = "not" term | "(" any ")" | NAME ("=" | "!=" | "&lt;" | "&lt;=" | "&gt;" | "&gt;=") VALUE
 *      | NAME ["not"] "in" "(" VALUE {"," VALUE} ")"
 * </pre>
 */
final class ConditionParser {
  static final int MAX_CHARS = 16_384;
  static final int MAX_DEPTH = 32;

  /** Word processors curl quotes, and not always the right way round. */
  private static final List<String> QUOTES = List.of("\"\u201c\u201d\u201e", "'\u2018\u2019");

  private static final String SYMBOLS = "()=!<>&|,;\u2260\u2264\u2265" + String.join("", QUOTES);

  private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,30}(\\.\\d{1,30})?");

  private final String text;
  private final Set<String> names = new LinkedHashSet<>();
  private int at;

  ConditionParser(String text) {
    this.text = text;
  }

  Condition parse() {
    if (text.length() > MAX_CHARS) {
      throw mistake(MAX_CHARS, "the limit is " + MAX_CHARS + " characters");
    }
    Condition condition = any(0);
    if (next() < text.length()) {
      throw mistake(
          at,
          text.charAt(at) == ')'
              ? "this ) closes nothing"
              : "expected and, or, or the end; put a value with spaces in quotes");
    }
    return condition;
  }

  /** The attributes that {@link #parse} has met. */
  Set<String> names() {
    return names;
  }

  private Condition any(int depth) {
    List<Condition> parts = new ArrayList<>();
    do {
      parts.add(all(depth));
    } while (takesWord("or") || takes("||"));
    return Condition.anyOf(parts);
  }

  private Condition all(int depth) {
    List<Condition> parts = new ArrayList<>();
    do {
      parts.add(term(depth));
    } while (takesWord("and") || takes("&&"));
    return Condition.allOf(parts);
  }

  private Condition term(int depth) {
    int start = next();
    if (depth > MAX_DEPTH) {
      throw mistake(start, "the limit is " + MAX_DEPTH + " levels of brackets and not");
    }
    if (takesWord("not") || takes("!")) {
      Condition negated = term(depth + 1);
      return attributes -> !negated.holdsFor(attributes);
    }
    if (!takes("(")) {
      return comparison();
    }
    Condition inner = any(depth + 1);
    if (!takes(")")) {
      throw mistake(at, "expected and, or, or the ) for the ( at character " + (start + 1));
    }
    return inner;
  }

  private Condition comparison() {
    int start = next();
    String written = operand("an attribute's name");
    if (!Attributes.isName(written)) {
      throw mistake(
          start, "an attribute's name starts with a letter, and has letters, digits, _, . and -");
    }
    String name = Attributes.canonicalName(written);
    names.add(name);
    if (takesWord("in")) {
      return among(name, values());
    }
    if (takesWord("not")) {
      if (!takesWord("in")) {
        throw mistake(at, "expected in");
      }
      return notAmong(name, values());
    }
    if (takes("==", "=")) {
      return among(name, Set.of(value()));
    }
    if (takes("!=", "<>", "\u2260")) {
      return notAmong(name, Set.of(value()));
    }
    IntPredicate order = order();
    int boundStart = next();
    String bound = value();
    if (!isNumber(bound)) {
      throw mistake(boundStart, "only numbers have an order");
    }
    return ordered(name, new BigDecimal(bound), order);
  }

  private IntPredicate order() {
    if (takes("<=", "\u2264")) {
      return sign -> sign <= 0;
    }
    if (takes(">=", "\u2265")) {
      return sign -> sign >= 0;
    }
    if (takes("<")) {
      return sign -> sign < 0;
    }
    if (takes(">")) {
      return sign -> sign > 0;
    }
    throw mistake(at, "expected =, !=, <, <=, >, >= or in");
  }

  private Set<String> values() {
    if (!takes("(")) {
      throw mistake(at, "expected a list like (a, b)");
    }
    Set<String> values = new LinkedHashSet<>();
    do {
      values.add(value());
    } while (takes(","));
    if (!takes(")")) {
      throw mistake(at, "expected a comma or ); put a value with spaces in quotes");
    }
    return values;
  }

  private String value() {
    int start = next();
    String value = Attributes.canonicalValue(operand("a value"));
    if (value.isEmpty() || value.contains(",")) {
      throw mistake(start, "no attribute has a value that is empty or holds a comma");
    }
    return value;
  }

  private String operand(String what) {
    int start = next();
    for (String quotes : QUOTES) {
      if (start < text.length() && quotes.indexOf(text.charAt(start)) >= 0) {
        for (at++; at < text.length(); at++) {
          if (quotes.indexOf(text.charAt(at)) >= 0) {
            return text.substring(start + 1, at++);
          }
        }
        throw mistake(start, "this quote is not closed");
      }
    }
    String word = word();
    if (word.isEmpty() || word.matches("(?i)and|or|not")) {
      throw mistake(
          start,
          "expected " + what + (word.isEmpty() ? "" : "; if this word is one, put it in quotes"));
    }
    at += word.length();
    return word;
  }

  /** The bare word that comes next, which may be empty. */
  private String word() {
    int end = next();
    while (end < text.length()
        && !Text.isSpace(text.charAt(end))
        && SYMBOLS.indexOf(text.charAt(end)) < 0) {
      end++;
    }
    return text.substring(at, end);
  }

  private boolean takesWord(String keyword) {
    boolean found = word().equalsIgnoreCase(keyword);
    at += found ? keyword.length() : 0;
    return found;
  }

  private boolean takes(String... spellings) {
    for (String spelling : spellings) {
      if (text.startsWith(spelling, next())) {
        at += spelling.length();
        return true;
      }
    }
    return false;
  }

  /** Skips spaces, and returns the position. */
  private int next() {
    while (at < text.length() && Text.isSpace(text.charAt(at))) {
      at++;
    }
    return at;
  }

  // The comparisons. None holds for a user who lacks the attribute.

  private static Condition among(String name, Set<String> values) {
    return attributes -> attributes.get(name).stream().anyMatch(values::contains);
  }

  private static Condition notAmong(String name, Set<String> values) {
    return attributes ->
        !attributes.get(name).isEmpty()
            && attributes.get(name).stream().noneMatch(values::contains);
  }

  /** {@code order} is given the sign of the attribute less the bound. */
  private static Condition ordered(String name, BigDecimal bound, IntPredicate order) {
    return attributes ->
        attributes.get(name).stream()
            .anyMatch(
                value -> isNumber(value) && order.test(new BigDecimal(value).compareTo(bound)));
  }

  private static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }

  private static ShieldException mistake(int position, String problem) {
    return new ShieldException(Reason.SETTINGS, "at character " + (position + 1) + ", " + problem);
  }
}
