package org.shieldkv.hadoop.internal.pins;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Remembers the entries that were used last. Thread-safe. */
public final class LruCache<K, V> {
  private final Map<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final int capacity;

  public LruCache(int capacity) {
    this.capacity = capacity;
  }

  public synchronized @Nullable V get(K key) {
    return entries.get(key);
  }

  public synchronized void put(K key, V value) {
    entries.put(key, value);
    if (entries.size() > capacity) {
      entries.remove(entries.keySet().iterator().next());
    }
  }

  synchronized void remove(K key) {
    entries.remove(key);
  }

  synchronized void removeIf(Predicate<K> unwanted) {
    entries.keySet().removeIf(unwanted);
  }
}
