package org.shieldkv.server.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.rpc.DigestReply;
import org.shieldkv.client.internal.rpc.DigestRequest;
import org.shieldkv.client.internal.rpc.ProveReply;
import org.shieldkv.client.internal.rpc.ProveRequest;
import org.shieldkv.client.internal.store.Queries;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.proofs.Query;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.server.internal.store.backend.Backend;

/**
 * Signs the guarded store's digests, and proves its answers. Its key is made with the store, and
 * sealed with the rest of the state. Thread-safe.
 */
final class DigestSigner {
  private static final String ALGORITHM = "Ed25519";
  private static final byte[] PRIVATE_KEY = "notary/private".getBytes(US_ASCII);
  private static final byte[] PUBLIC_KEY = "notary/public".getBytes(US_ASCII);

  private final Backend.Proofs proofs;
  private final Labels labels;
  private final PrivateKey key;
  private final ByteString publicKey;

  private DigestSigner(Backend backend, Backend.Proofs proofs, Labels labels) {
    this.proofs = proofs;
    this.labels = labels;
    try {
      if (backend.get(Backend.Space.STATE, PRIVATE_KEY) == null) {
        KeyPair pair = KeyPairGenerator.getInstance(ALGORITHM).generateKeyPair();
        backend.write(
            Backend.Space.STATE,
            List.of(
                new Edit(PRIVATE_KEY, pair.getPrivate().getEncoded()),
                new Edit(PUBLIC_KEY, pair.getPublic().getEncoded())),
            true);
      }
      key =
          KeyFactory.getInstance(ALGORITHM)
              .generatePrivate(new PKCS8EncodedKeySpec(stored(backend, PRIVATE_KEY)));
    } catch (GeneralSecurityException e) {
      throw new ShieldException(Reason.DAMAGED, "The store's key for digests is malformed", e);
    }
    publicKey = ByteString.copyFrom(stored(backend, PUBLIC_KEY));
  }

  /** Empty if the back end has no proofs. */
  static Optional<DigestSigner> start(Backend backend, Labels labels) {
    return backend
        .startProofs(
            (recordKey, record) ->
                RecordCipher.ofThisThread()
                    .open(labels.keyOf(record), recordKey, record)
                    .toByteArray())
        .map(proofs -> new DigestSigner(backend, proofs, labels));
  }

  DigestReply.Builder digest(CallerPermissions rights, DigestRequest request) {
    rights.requireReadOnAll(labels.names());
    SignedDigest digest = proofs.ledger().current(key, request.getNonce().toByteArray());
    return DigestReply.newBuilder()
        .setDigest(ByteString.copyFrom(digest.toBytes()))
        .setPublicKey(publicKey);
  }

  ProveReply.Builder prove(CallerPermissions rights, ProveRequest request) {
    Query query = Queries.of(request);
    rights.requireReadOnAll(labels.names());
    byte[] proof = proofs.prover().prove(request.getSequence(), query);
    // The digest may have been made meanwhile, and have records of a new label.
    rights.requireReadOnAll(labels.names());
    return ProveReply.newBuilder().setProof(UnsafeByteOperations.unsafeWrap(proof));
  }

  private static byte[] stored(Backend backend, byte[] name) {
    return Objects.requireNonNull(backend.get(Backend.Space.STATE, name));
  }
}
