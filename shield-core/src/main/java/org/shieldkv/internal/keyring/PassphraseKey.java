package org.shieldkv.internal.keyring;

import java.util.Arrays;
import org.shieldkv.Cipher;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.settings.Passphrases;
import org.shieldkv.internal.settings.Secret;

/** The key that encrypts a keyring. It is kept in place of the passphrase, to read changes. */
final class PassphraseKey implements AutoCloseable {
  static final int SALT_BYTES = 16;

  private final Argon2Cost cost;
  private final byte[] salt;
  private final byte[] key;
  private volatile boolean wiped;

  PassphraseKey(byte[] passphrase, Argon2Cost cost, byte[] salt) {
    this.cost = cost;
    this.salt = salt.clone();
    this.key = cost.derive(passphrase, salt);
  }

  static PassphraseKey withNewSalt(Secret secret, Argon2Cost cost) {
    byte[] passphrase = Passphrases.read(secret);
    try {
      return new PassphraseKey(passphrase, cost, Entropy.bytes(SALT_BYTES));
    } finally {
      Arrays.fill(passphrase, (byte) 0);
    }
  }

  Argon2Cost cost() {
    return cost;
  }

  byte[] salt() {
    return salt.clone();
  }

  boolean fits(KeyringEnvelope envelope) {
    return cost.equals(envelope.cost()) && Arrays.equals(salt, envelope.salt());
  }

  Aead newCipher() {
    if (wiped) {
      throw new IllegalStateException("The keyring's key was used after it was wiped");
    }
    return new Aead(Cipher.AES_256_GCM, key);
  }

  @Override
  public void close() {
    wiped = true;
    Arrays.fill(key, (byte) 0);
  }
}
