package org.shieldkv.ranger.internal.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.shieldkv.internal.settings.CanonicalNames;

/**
 * Finds the user, group or role that a name means. ASCII letter case and surrounding spaces do not
 * count, unless Ranger has several names that differ in nothing else.
 *
 * @param unusual Ranger's spellings by their folded form, where that form is not the only one
 */
public record NameMatcher(Map<String, Set<String>> unusual) {
  public static NameMatcher of(Stream<String> known) {
    Map<String, Set<String>> all = new HashMap<>();
    known.forEach(
        name ->
            all.computeIfAbsent(CanonicalNames.folded(name), first -> new TreeSet<>()).add(name));
    all.entrySet().removeIf(each -> each.getValue().equals(Set.of(each.getKey())));
    return new NameMatcher(Map.copyOf(all));
  }

  /** Every name that it could mean. Of a name that nobody has, that is the folded form. */
  Set<String> all(String name) {
    String folded = CanonicalNames.folded(name);
    return unusual.getOrDefault(folded, Set.of(folded));
  }

  /** Empty if it could mean several names, and is exactly none of them. */
  public Optional<String> one(String name) {
    Set<String> all = all(name);
    return all.stream().filter(each -> all.size() == 1 || each.equals(name)).findFirst();
  }
}
