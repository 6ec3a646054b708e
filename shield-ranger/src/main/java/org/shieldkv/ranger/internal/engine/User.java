package org.shieldkv.ranger.internal.engine;

import java.util.Set;
import org.shieldkv.ranger.internal.condition.Attributes;

/** One of Ranger's users. */
record User(String name, Set<String> groups, Attributes attributes) {}
