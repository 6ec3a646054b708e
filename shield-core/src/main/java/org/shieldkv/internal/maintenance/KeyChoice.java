package org.shieldkv.internal.maintenance;

import java.time.Duration;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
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

  /** Files that were last written longer ago than {@code limit}. */
  record OlderThan(Duration limit) implements KeyChoice {
    @Override
    public boolean selects(KeyId key, Duration age, Predicate<KeyId> active) {
      return age.compareTo(limit) > 0;
    }
  }

  /** Files under one data key, which is revoked once none is left. */
  record Leaked(String fingerprint) implements KeyChoice {
    @Override
    public boolean selects(KeyId key, Duration age, Predicate<KeyId> active) {
      return key.fingerprint().equalsIgnoreCase(fingerprint);
    }
  }

  /** The test for a run that starts now. */
  default Predicate<FileInfo> under(ConfiguredKeySource keys, String store) {
    Predicate<KeyId> active = keys.underActiveMaster(store);
    Instant start = Instant.now();
    return file ->
        file.key()
            .filter(key -> selects(key, Duration.between(file.modified(), start), active))
            .isPresent();
  }
}
