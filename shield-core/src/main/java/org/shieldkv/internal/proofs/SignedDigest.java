package org.shieldkv.internal.proofs;

import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.interfaces.EdECKey;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.pki.Certificates;

/** A statement under an Ed25519 signature, with the nonce of whoever asked for it, if anyone. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record SignedDigest(DigestStatement statement, byte[] nonce, byte[] signature) {
  public static final int MAX_NONCE_BYTES = 64;

  /** More than any has. */
  public static final int MAX_BYTES = 1024;

  private static final String ALGORITHM = "Ed25519";
  private static final int SIGNATURE_BYTES = 64;

  /** It does not check the signature. */
  public static SignedDigest parse(byte[] bytes) {
    Decoder in = new Decoder("The digest", bytes);
    SignedDigest digest =
        new SignedDigest(
            DigestStatement.read(in), in.sized(MAX_NONCE_BYTES), in.raw(SIGNATURE_BYTES));
    in.end();
    return digest;
  }

  public static SignedDigest sign(DigestStatement statement, byte[] nonce, PrivateKey key) {
    check(key, nonce);
    try {
      byte[] message = statement.write().sized(nonce).toBytes();
      return new SignedDigest(statement, nonce, Certificates.sign(key, message));
    } catch (GeneralSecurityException e) {
      throw new ShieldException(Reason.KEY, "The key cannot sign a digest", e);
    }
  }

  /** Refuses what {@link #sign} would. */
  public static void check(PrivateKey key, byte[] nonce) {
    requireEd25519(key);
    if (nonce.length > MAX_NONCE_BYTES) {
      throw new ShieldException(Reason.ARGUMENT, "A nonce has at most 64 bytes");
    }
  }

  public static void requireEd25519(Key key) {
    if (!(key instanceof EdECKey edwards
        ? edwards.getParams().getName().equals(ALGORITHM)
        : key.getAlgorithm().equals(ALGORITHM))) {
      throw new ShieldException(
          Reason.ARGUMENT,
          "Digests are signed with Ed25519; make a key with: openssl genpkey -algorithm ed25519");
    }
  }

  public boolean isBy(PublicKey key) {
    return Certificates.verifies(key, statement.write().sized(nonce).toBytes(), signature);
  }

  public byte[] toBytes() {
    return statement.write().sized(nonce).raw(signature).toBytes();
  }
}
