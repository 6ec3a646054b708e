package org.shieldkv.internal.pki;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.PublicKey;
import java.util.Base64;
import java.util.HexFormat;
import org.shieldkv.internal.crypto.Sha256;

/**
 * One administrator's signature on a digest.
 *
 * @param key the SHA-256 of the signer's public key, in hexadecimal
 * @param signature in base64
 */
public record Approval(String key, String signature) {
  /** More are refused before any is checked. */
  public static final int MAX_COUNT = 64;

  static String idOf(PublicKey key) {
    return HexFormat.of().formatHex(Sha256.digest(key.getEncoded()));
  }

  /** No TLS signature starts like this, so an administrator's one key can make both. */
  static byte[] message(String purpose, byte[] digest) {
    return "shield 1 approve %s %s"
        .formatted(purpose, HexFormat.of().formatHex(digest))
        .getBytes(US_ASCII);
  }

  boolean isBy(PublicKey signer, String purpose, byte[] digest) {
    try {
      return key.equals(idOf(signer))
          && Certificates.verifies(
              signer, message(purpose, digest), Base64.getDecoder().decode(signature));
    } catch (IllegalArgumentException notBase64) {
      return false;
    }
  }
}
