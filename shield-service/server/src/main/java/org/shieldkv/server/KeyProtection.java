package org.shieldkv.server;

import java.nio.file.Path;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Passphrases;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.server.internal.pki.KeyEncryption;
import org.shieldkv.server.internal.pki.KeyEncryption.UnderPassphrase;

/** What the key of a {@link CertificateAuthority} is encrypted under. */
public final class KeyProtection {
  private final KeyEncryption encryption;

  private KeyProtection(KeyEncryption encryption) {
    this.encryption = encryption;
  }

  /** Copies {@code passphrase}. */
  public static KeyProtection passphrase(char[] passphrase) {
    return chosen(Passphrases.inCode(passphrase));
  }

  /** A file like that of {@code shield.passphrase.file}. */
  public static KeyProtection passphraseFile(Path file) {
    return chosen(Secret.inFile("the authority's passphrase file", file));
  }

  /** The key source that {@code settings} name. It cannot be the key service. */
  public static KeyProtection keySource(ShieldSettings settings) {
    return new KeyProtection(new KeyEncryption.UnderKeySource(settings));
  }

  KeyEncryption encryption() {
    return encryption;
  }

  private static KeyProtection chosen(Secret passphrase) {
    return new KeyProtection(new UnderPassphrase(passphrase, UnderPassphrase.CHOSEN_BY_A_PERSON));
  }
}
