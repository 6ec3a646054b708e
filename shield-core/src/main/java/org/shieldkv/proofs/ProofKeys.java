package org.shieldkv.proofs;

import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.PublicKey;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.internal.settings.Secret;

/**
 * Reads the Ed25519 keys of digests from PEM files, as these commands write them:
 *
 * <pre>{@code
 * openssl genpkey -algorithm ed25519 -out signer.key
 * openssl pkey -in signer.key -pubout -out signer.pub
 * }</pre>
 */
public final class ProofKeys {
  private ProofKeys() {}

  /** For the writer alone. A replica that had it could sign any answer. */
  public static PrivateKey readPrivate(Path file) {
    PrivateKey key = Pem.privateKey(Secret.inFile("the signing key's file", file));
    SignedDigest.requireEd25519(key);
    return key;
  }

  public static PublicKey readPublic(Path file) {
    return Pem.ed25519PublicKey(file);
  }
}
