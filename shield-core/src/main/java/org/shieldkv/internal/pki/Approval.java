package org.shieldkv.internal.pki;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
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
    if (!key.equals(idOf(signer))) {
      return false;
    }
    try {
      Signature verifier = Signature.getInstance(Certificates.signatureFor(signer));
      verifier.initVerify(signer);
      verifier.update(message(purpose, digest));
      return verifier.verify(Base64.getDecoder().decode(signature));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return false;
    }
  }
}
