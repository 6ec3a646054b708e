package org.shieldkv.rocksdb;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.keys.Fingerprints;
import org.shieldkv.internal.maintenance.KeyChoice;
import org.shieldkv.keys.KeyId;
import org.shieldkv.rocksdb.internal.folder.HeaderScan;

/** Which files {@link Maintenance#rekey} rewrites. */
public final class Selection {
  private final KeyChoice test;
  private final boolean byAge;
  private final @Nullable String leakedKey;

  private Selection(KeyChoice test, boolean byAge, @Nullable String leakedKey) {
    this.test = test;
    this.byAge = byAge;
    this.leakedKey = leakedKey;
  }

  /** Files that are not under the source that issues keys now, and its active master version. */
  public static Selection outdated() {
    return new Selection(KeyChoice.OUTDATED, false, null);
  }

  /** Files under one master version, which should no longer be the active one. */
  public static Selection masterVersion(int version) {
    return new Selection(KeyChoice.masterVersion(version), false, null);
  }

  /**
   * Files that were last written longer ago than {@code age}. The storage's modification time is
   * all that there is to go by, so the rewritten files get a new one.
   */
  public static Selection olderThan(Duration age) {
    if (age.isNegative()) {
      throw new IllegalArgumentException("The age is negative");
    }
    return new Selection(KeyChoice.olderThan(age), true, null);
  }

  /**
   * Files under the data key with this {@link KeyId#fingerprint}. The keyring revokes it once none
   * of the databases in the call uses it.
   */
  public static Selection leakedKey(String fingerprint) {
    String digits = fingerprint.strip().toLowerCase(Locale.ROOT);
    if (!Fingerprints.isValid(digits)) {
      throw new IllegalArgumentException("A key fingerprint has 32 hexadecimal digits");
    }
    return new Selection(KeyChoice.key(digits), false, digits);
  }

  Predicate<HeaderScan.Entry> resolve(Predicate<KeyId> active, Instant start) {
    return entry ->
        entry
            .keyId()
            .filter(key -> test.selects(key, Duration.between(entry.modified(), start), active))
            .isPresent();
  }

  boolean isByAge() {
    return byAge;
  }

  Optional<String> keyToRevoke() {
    return Optional.ofNullable(leakedKey);
  }
}
