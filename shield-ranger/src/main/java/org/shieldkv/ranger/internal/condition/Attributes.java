package org.shieldkv.ranger.internal.condition;

import static java.util.stream.Collectors.joining;

import java.text.Normalizer;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.shieldkv.internal.text.Text;

/** A user's attributes. Names have no letter case; values have, and commas separate several. */
public record Attributes(SortedMap<String, SortedSet<String>> values) {
  /** Those of the user's groups are united, and count where the user has none of that name. */
  public static Attributes of(Map<String, String> own, List<Map<String, String>> ofGroups) {
    SortedMap<String, SortedSet<String>> all = unite(ofGroups);
    all.putAll(unite(List.of(own)));
    return new Attributes(Collections.unmodifiableSortedMap(all));
  }

  /** Whether a condition can have this as an attribute's name. */
  public static boolean isName(String text) {
    return text.matches("[A-Za-z_][\\w.-]{0,127}");
  }

  public static String canonicalName(String name) {
    // Unicode would make a K of the Kelvin sign.
    return Text.isAscii(name) ? name.strip().toUpperCase(Locale.ROOT) : name;
  }

  /** The form that values have, as do the names of stores and labels. */
  public static String canonicalValue(String value) {
    return Normalizer.normalize(Text.strip(value), Normalizer.Form.NFC);
  }

  Set<String> get(String canonicalName) {
    return values.getOrDefault(canonicalName, Collections.emptySortedSet());
  }

  @Override
  public String toString() {
    return values.entrySet().stream()
        .map(entry -> entry.getKey() + "=" + String.join(",", entry.getValue()))
        .collect(joining(" "));
  }

  private static SortedMap<String, SortedSet<String>> unite(List<Map<String, String>> sources) {
    SortedMap<String, SortedSet<String>> all = new TreeMap<>();
    for (Map<String, String> source : sources) {
      for (Map.Entry<String, String> attribute : source.entrySet()) {
        for (String item : attribute.getValue().split(",", -1)) {
          String value = canonicalValue(item);
          if (!value.isEmpty()) {
            all.computeIfAbsent(canonicalName(attribute.getKey()), first -> new TreeSet<>())
                .add(value);
          }
        }
      }
    }
    return all;
  }
}
