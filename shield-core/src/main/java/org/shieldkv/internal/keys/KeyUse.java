package org.shieldkv.internal.keys;

import java.util.function.Predicate;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.Keyring;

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

  public static KeyUse ofVersion(Keyring keyring, int version) {
    return ofVersion(KeyOrigin.keyring(keyring.id(), version));
  }

  /** It fails at once for a version that cannot be retired, whatever uses it. */
  public static KeyUse toRetire(Keyring keyring, int version) {
    keyring.versions().stream()
        .filter(known -> known.number() == version)
        .forEach(MasterRules::requireCanRetire);
    return ofVersion(keyring, version);
  }

  public static KeyUse ofKey(String fingerprint) {
    String digits = Fingerprints.parse(fingerprint);
    return new KeyUse("key " + digits, key -> key.fingerprint().equals(digits));
  }
}
