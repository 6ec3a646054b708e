package org.shieldkv.internal.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** The value of {@code shield.server.users}: which Ranger user a certificate's subject is. */
public final class UserRules {
  private static final int MAX_RULES = 256;
  private static final Pattern ESCAPE = Pattern.compile("\\\\([,=+\\\\])");
  private static final Pattern GROUP = Pattern.compile("\\$(\\d)");

  private record Rule(Pattern subject, String user) {}

  private final String text;
  private final List<Rule> rules = new ArrayList<>();

  private UserRules(String text) {
    this.text = text;
  }

  static UserRules parse(String text) throws Syntax.Malformed {
    UserRules parsed = new UserRules(text);
    for (String rule : text.replaceFirst(";$", "").split(";", -1)) {
      String[] sides = rule.split("->", -1);
      String which = "rule " + (parsed.rules.size() + 1);
      if (sides.length != 2
          || sides[0].isBlank()
          || sides[1].isBlank()
          || parsed.rules.size() == MAX_RULES) {
        throw new Syntax.Malformed(
            "must be up to 256 rules like CN=([^,]+),OU=staff -> $1, separated by semicolons; see "
                + which);
      }
      try {
        Pattern subject = Pattern.compile(sides[0].strip());
        int groups = subject.matcher("").groupCount();
        if (GROUP
            .matcher(sides[1])
            .results()
            .anyMatch(each -> Integer.parseInt(each.group(1)) > groups)) {
          throw new Syntax.Malformed("uses a group that the pattern lacks, in " + which);
        }
        parsed.rules.add(new Rule(subject, sides[1].strip()));
      } catch (PatternSyntaxException e) {
        throw new Syntax.Malformed(
            "has a mistake at character %s of the pattern of %s"
                .formatted(e.getIndex() + 1, which));
      }
    }
    return parsed;
  }

  /** By the first rule whose pattern matches the whole subject. */
  public Optional<String> userOf(X500Principal subject) {
    // With these in hexadecimal, a comma inside a name cannot pass for the end of it.
    String name =
        ESCAPE
            .matcher(subject.getName())
            .replaceAll(escape -> "\\\\%02X".formatted((int) escape.group(1).charAt(0)));
    for (Rule rule : rules) {
      Matcher match = rule.subject().matcher(name);
      if (match.matches()) {
        Function<MatchResult, String> captured =
            group ->
                Matcher.quoteReplacement(
                    Objects.requireNonNullElse(match.group(Integer.parseInt(group.group(1))), ""));
        return Optional.of(GROUP.matcher(rule.user()).replaceAll(captured));
      }
    }
    return Optional.empty();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof UserRules that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
