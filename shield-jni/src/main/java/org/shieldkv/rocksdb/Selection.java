package org.shieldkv.rocksdb;

import java.time.Duration;
import java.util.Locale;
import org.shieldkv.internal.keys.Fingerprints;
import org.shieldkv.internal.maintenance.KeyChoice;
import org.shieldkv.keys.KeyId;

/** Which files {@link Maintenance#rekey} rewrites. */
public final class Selection {
  private final KeyChoice choice;

  private Selection(KeyChoice choice) {
    this.choice = choice;
  }

  /** Files that are not under the source that issues keys now, and its active master version. */
  public static Selection outdated() {
    return new Selection(KeyChoice.OUTDATED);
  }

  /** Files under one master version, which should no longer be the active one. */
  public static Selection masterVersion(int version) {
    return new Selection(KeyChoice.masterVersion(version));
  }

  /**
   * Files that were last written longer ago than {@code age}. The storage's modification time is
   * all that there is to go by, so the rewritten files get a new one.
   */
  public static Selection olderThan(Duration age) {
    if (age.isNegative()) {
      throw new IllegalArgumentException("The age is negative");
    }
    return new Selection(new KeyChoice.OlderThan(age));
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
    return new Selection(new KeyChoice.Leaked(digits));
  }

  KeyChoice choice() {
    return choice;
  }
}
