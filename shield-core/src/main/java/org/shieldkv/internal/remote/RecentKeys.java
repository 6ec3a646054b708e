package org.shieldkv.internal.remote;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.shieldkv.internal.keys.ReceivedKey;
import org.shieldkv.keys.KeyId;

/** The keys that were used last, in memory. It holds copies of its own. Thread-safe. */
final class RecentKeys {
  static final int MAX_KEYS = 4096;

  private final Map<KeyId, ReceivedKey> keys = new LinkedHashMap<>(16, 0.75f, true);

  synchronized Optional<ReceivedKey> find(KeyId id) {
    return Optional.ofNullable(keys.get(id)).map(ReceivedKey::copy);
  }

  synchronized void add(ReceivedKey key) {
    remove(key.id());
    keys.put(key.id(), key.copy());
    if (keys.size() > MAX_KEYS) {
      remove(keys.keySet().iterator().next());
    }
  }

  synchronized void remove(KeyId id) {
    ReceivedKey removed = keys.remove(id);
    if (removed != null) {
      removed.close();
    }
  }

  synchronized void removeIf(Predicate<ReceivedKey> unwanted) {
    for (Iterator<ReceivedKey> all = keys.values().iterator(); all.hasNext(); ) {
      ReceivedKey key = all.next();
      if (unwanted.test(key)) {
        all.remove();
        key.close();
      }
    }
  }
}
