package org.shieldkv.internal.maintenance;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.KeyId;

/** Which files get new keys. */
@FunctionalInterface
public interface KeyChoice {
  /** Those that are not under the source that issues keys now, and its active master version. */
  KeyChoice OUTDATED = (key, age, active) -> !active.test(key);

  /**
   * Judges an encrypted file, given how long ago it was written and which keys are under the active
   * master key.
   */
  boolean selects(KeyId key, Duration age, Predicate<KeyId> active);

  static KeyChoice masterVersion(int version) {
    return (key, age, active) -> KeyOrigin.of(key).masterVersion().equals(OptionalLong.of(version));
  }

  static KeyChoice olderThan(Duration limit) {
    return (key, age, active) -> age.compareTo(limit) > 0;
  }

  static KeyChoice key(String fingerprint) {
    return (key, age, active) -> key.fingerprint().equalsIgnoreCase(fingerprint.strip());
  }
}
