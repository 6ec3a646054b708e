package org.shieldkv.internal.settings;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The file systems under {@code shield://}, as in {@code hdfs, s3a://bucket}.
 *
 * @param byAuthority the empty authority stands for all that are not named
 */
public record Schemes(Map<String, String> byAuthority) {
  public static final Schemes DEFAULT = new Schemes(Map.of());

  private static final Pattern ITEM =
      Pattern.compile("([a-z][a-z0-9+.-]{0,63})(?::/*|://([^/\\s]{1,255})/?)?");

  static final Syntax<Schemes> SYNTAX =
      (text, folder) -> {
        Map<String, String> schemes = new TreeMap<>();
        for (String item : Syntax.items(text.toLowerCase(Locale.ROOT))) {
          Matcher parts = ITEM.matcher(item);
          if (!parts.matches() || parts.group(1).equals("shield")) {
            throw new Syntax.Malformed(
                "must be the scheme of another file system, like hdfs, or a list like hdfs, s3a://bucket");
          }
          if (schemes.put(parts.group(2) == null ? "" : parts.group(2), parts.group(1)) != null) {
            throw new Syntax.Malformed("gives two schemes for one host");
          }
        }
        return new Schemes(schemes);
      };

  public String of(@Nullable String authority) {
    return byAuthority.getOrDefault(
        authority == null ? "" : authority.toLowerCase(Locale.ROOT),
        byAuthority.getOrDefault("", "hdfs"));
  }

  @Override
  public String toString() {
    return byAuthority.entrySet().stream()
        .map(one -> one.getValue() + (one.getKey().isEmpty() ? "" : "://" + one.getKey()))
        .collect(joining(","));
  }
}
