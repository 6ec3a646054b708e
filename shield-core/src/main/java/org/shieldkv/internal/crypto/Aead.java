package org.shieldkv.internal.crypto;

import static javax.crypto.Cipher.DECRYPT_MODE;
import static javax.crypto.Cipher.ENCRYPT_MODE;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.BadPaddingException;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/** An authenticated cipher under one key, for one thread. The caller keeps nonces unique. */
public final class Aead implements AutoCloseable {
  public static final int KEY_BYTES = 32;
  public static final int NONCE_BYTES = 12;
  public static final int TAG_BYTES = 16;

  private final boolean gcm;
  private final WipeableKey key;
  private final javax.crypto.Cipher engine;
  private byte[] lastNonce = new byte[0];
  private boolean closed;

  /** Copies {@code key}. */
  public Aead(Cipher cipher, byte[] key) {
    if (key.length != KEY_BYTES) {
      throw new IllegalArgumentException("A key has " + KEY_BYTES + " bytes, not " + key.length);
    }
    this.gcm = cipher == Cipher.AES_256_GCM;
    try {
      this.engine =
          javax.crypto.Cipher.getInstance(gcm ? "AES/GCM/NoPadding" : "ChaCha20-Poly1305");
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
    this.key = new WipeableKey(gcm ? "AES" : "ChaCha20", key);
  }

  /** Copies another key over this one, which costs far less than a new instance. */
  public void rekey(byte[] other) {
    requireOpen();
    key.replace(other);
  }

  /** Writes {@code length} bytes of ciphertext and then the tag to {@code out} at {@code to}. */
  public void seal(
      byte[] nonce, byte[] associated, byte[] in, int from, int length, byte[] out, int to) {
    requireOpen();
    try {
      start(ENCRYPT_MODE, nonce);
      engine.updateAAD(associated);
      engine.doFinal(in, from, length, out, to);
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
  }

  /**
   * Decrypts {@code length} bytes, which their tag follows, to the start of {@code out}. If the tag
   * does not hold, returns false and leaves zeros there.
   */
  public boolean open(
      byte[] nonce, byte[] associated, byte[] in, int from, int length, byte[] out) {
    return open(nonce, associated, in, from, length, out, 0);
  }

  /** The same to {@code out} at {@code to}. */
  public boolean open(
      byte[] nonce, byte[] associated, byte[] in, int from, int length, byte[] out, int to) {
    requireOpen();
    try {
      startDecrypting(nonce);
      engine.updateAAD(associated);
      engine.doFinal(in, from, length + TAG_BYTES, out, to);
      return true;
    } catch (BadPaddingException e) {
      Arrays.fill(out, to, to + length, (byte) 0);
      return false;
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
  }

  /** Wipes the key, and rekeys the provider with zeros so that it drops its own copies. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    key.destroy();
    try {
      startDecrypting(new byte[NONCE_BYTES]);
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
  }

  private void startDecrypting(byte[] nonce) throws GeneralSecurityException {
    // JDK 17's ChaCha20 refuses the same nonce twice running, even to decrypt.
    if (!gcm && Arrays.equals(nonce, lastNonce)) {
      byte[] other = nonce.clone();
      other[0] ^= 1;
      start(DECRYPT_MODE, other);
    }
    start(DECRYPT_MODE, nonce);
  }

  private void start(int mode, byte[] nonce) throws GeneralSecurityException {
    engine.init(
        mode, key, gcm ? new GCMParameterSpec(TAG_BYTES * 8, nonce) : new IvParameterSpec(nonce));
    lastNonce = nonce.clone();
  }

  private void requireOpen() {
    if (closed) {
      throw new ShieldException(Reason.CLOSED, "A cipher was used after its key was wiped");
    }
  }

  private static ShieldException unavailable(GeneralSecurityException cause) {
    return new ShieldException(
        Reason.UNSUPPORTED, "This JVM's security providers refused the cipher: " + cause, cause);
  }
}
