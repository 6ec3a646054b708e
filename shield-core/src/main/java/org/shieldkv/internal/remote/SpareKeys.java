package org.shieldkv.internal.remote;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.shieldkv.internal.keys.ReceivedKey;

/** Keys that no file uses yet, in memory. Thread-safe. */
public final class SpareKeys {
  /**
   * How long after its issue a spare may be given to a file. A master version is retired only after
   * this, or a host that was out of reach could still write under it.
   */
  public static final Duration LEASE = Duration.ofHours(24);

  private final Deque<ReceivedKey> keys = new ArrayDeque<>();
  private final Predicate<ReceivedKey> usable;

  SpareKeys(Predicate<ReceivedKey> usable) {
    this.usable = usable;
  }

  /** Takes over the keys. */
  synchronized void addAll(List<ReceivedKey> fresh) {
    keys.addAll(fresh);
  }

  synchronized Optional<ReceivedKey> take() {
    return count() == 0 ? Optional.empty() : Optional.of(keys.remove());
  }

  /** Wipes those that are no longer usable, and counts the rest. */
  synchronized int count() {
    for (int left = keys.size(); left > 0; left--) {
      ReceivedKey key = keys.remove();
      if (usable.test(key)) {
        keys.add(key);
      } else {
        key.close();
      }
    }
    return keys.size();
  }

  /** Hands all of them over to the caller. */
  synchronized List<ReceivedKey> drain() {
    count();
    List<ReceivedKey> all = List.copyOf(keys);
    keys.clear();
    return all;
  }
}
