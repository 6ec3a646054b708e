package org.shieldkv.internal.keys;

import java.util.function.Predicate;
import org.shieldkv.keys.KeyId;

/**
 * What files are searched for, before a master version or a data key is taken out of use.
 *
 * @param name for messages, such as "master version 2"
 */
public record KeyUse(String name, Predicate<KeyId> test) {
  /** It errs on the safe side, and takes any master key that has had this number. */
  public static KeyUse ofVersion(KeyOrigin version) {
    return new KeyUse(
        "master version " + version.masterVersion().orElseThrow(),
        key -> KeyOrigin.of(key).withoutMasterId().equals(version));
  }

  public static KeyUse ofKey(String fingerprint) {
    String digits = Fingerprints.parse(fingerprint);
    return new KeyUse("key " + digits, key -> key.fingerprint().equals(digits));
  }
}
