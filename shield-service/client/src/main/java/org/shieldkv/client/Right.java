package org.shieldkv.client;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** What a host may do with a store's keys. Later releases may add rights. */
public enum Right {
  /** Get fresh keys for new files. */
  CREATE,
  /** Get the key of any existing file. A host that writes a database needs both. */
  READ,
  /** As a worker, get the keys of a compaction that a host with the other two has given it. */
  COMPACT;

  static Set<Right> of(boolean create, boolean read, boolean compact) {
    Set<Right> rights = EnumSet.noneOf(Right.class);
    if (create) {
      rights.add(CREATE);
    }
    if (read) {
      rights.add(READ);
    }
    if (compact) {
      rights.add(COMPACT);
    }
    return Collections.unmodifiableSet(rights);
  }
}
