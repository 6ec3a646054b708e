package org.shieldkv.ranger.internal.engine;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What compiling the policies needs to know of users and groups. Edits of attributes and members
 * leave it equal.
 */
record Principals(NameMatcher users, NameMatcher groups, Set<String> disabledGroups) {
  /** A name that is in doubt counts where it takes access away, and not where it gives any. */
  enum Side {
    /** Allows, and exceptions to denies. */
    GIVES,
    /** Denies, and exceptions to allows. */
    TAKES;

    Stream<String> meanings(NameMatcher spellings, String name) {
      return this == GIVES ? spellings.one(name).stream() : spellings.all(name).stream();
    }
  }

  List<String> users(Side side, Collection<String> names) {
    return names.stream().flatMap(name -> side.meanings(users, name)).toList();
  }

  List<String> groups(Side side, Collection<String> names) {
    return names.stream()
        .flatMap(name -> side.meanings(groups, name))
        .filter(group -> side == Side.TAKES || !disabledGroups.contains(group))
        .toList();
  }
}
