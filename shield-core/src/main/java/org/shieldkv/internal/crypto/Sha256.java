package org.shieldkv.internal.crypto;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Mac;

/** SHA-256 and what is built on it. */
public final class Sha256 {
  public static final int BYTES = 32;

  private Sha256() {}

  /** Hashes the first {@code length} bytes. */
  public static byte[] digest(byte[] bytes, int length) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(bytes, 0, length);
      return digest.digest();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }

  /** Authenticates the first {@code length} bytes. */
  public static byte[] hmac(byte[] key, byte[] bytes, int length) {
    WipeableKey macKey = new WipeableKey("HmacSHA256", key);
    try {
      Mac mac = Mac.getInstance(macKey.getAlgorithm());
      mac.init(macKey);
      mac.update(bytes, 0, length);
      byte[] result = mac.doFinal();
      // Rekeying with zeros overwrites the pads that the provider derived from the key.
      macKey.destroy();
      mac.init(macKey);
      return result;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has HMAC-SHA-256", e);
    } finally {
      macKey.destroy();
    }
  }

  /**
   * HKDF of RFC 5869. The caller wipes the result. JDK 17 has no HKDF, and Bouncy Castle's keeps
   * copies of the key that cannot be wiped; the tests hold this one equal to it.
   */
  public static byte[] hkdf(byte[] key, byte[] salt, String info, int length) {
    if (length > 255 * BYTES) {
      throw new IllegalArgumentException("HKDF cannot give " + length + " bytes");
    }
    byte[] label = info.getBytes(US_ASCII);
    byte[] extracted = hmac(salt.length == 0 ? new byte[BYTES] : salt, key, key.length);
    byte[] out = new byte[length];
    ByteBuffer input = ByteBuffer.allocate(BYTES + label.length + 1);
    for (int done = 0; done < length; done += BYTES) {
      input.put(label).put((byte) (done / BYTES + 1));
      byte[] block = hmac(extracted, input.array(), input.position());
      System.arraycopy(block, 0, out, done, Math.min(BYTES, length - done));
      input.clear().put(block);
      Arrays.fill(block, (byte) 0);
    }
    Arrays.fill(input.array(), (byte) 0);
    Arrays.fill(extracted, (byte) 0);
    return out;
  }
}
