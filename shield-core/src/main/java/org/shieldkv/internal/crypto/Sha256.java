package org.shieldkv.internal.crypto;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import javax.crypto.Mac;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;

/** SHA-256 and what is built on it. */
public final class Sha256 {
  public static final int BYTES = 32;

  private Sha256() {}

  public static byte[] digest(byte[] bytes) {
    return digest(bytes, bytes.length);
  }

  /** Hashes the first {@code length} bytes. */
  public static byte[] digest(byte[] bytes, int length) {
    MessageDigest digest = start();
    digest.update(bytes, 0, length);
    return digest.digest();
  }

  /** The first {@code bytes} of the hash of UTF-8 text, in hexadecimal. */
  public static String hex(String text, int bytes) {
    return HexFormat.of().formatHex(digest(text.getBytes(UTF_8)), 0, bytes);
  }

  public static MessageDigest start() {
    try {
      return MessageDigest.getInstance("SHA-256");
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

  /** HKDF of RFC 5869. The caller wipes the result. */
  public static byte[] hkdf(byte[] key, byte[] salt, String info, int length) {
    HKDFBytesGenerator hkdf = new HKDFBytesGenerator(new SHA256Digest());
    hkdf.init(new HKDFParameters(key, salt, info.getBytes(US_ASCII)));
    byte[] out = new byte[length];
    hkdf.generateBytes(out, 0, length);
    return out;
  }
}
