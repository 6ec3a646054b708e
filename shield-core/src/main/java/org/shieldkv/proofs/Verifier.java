package org.shieldkv.proofs;

import java.security.PublicKey;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.internal.text.Printable;

/**
 * Accepts the digests of one store, and never goes back. With one of them, a client checks any
 * replica's answers; {@code docs/design/proofs.md} says what that does and does not show.
 *
 * <pre>{@code
 * Verifier verifier = new Verifier(ProofKeys.readPublic(file), "default/certificates");
 * Digest digest = verifier.accept(signedDigest);
 * Optional<byte[]> value = digest.check(Query.key(key), proof).value();
 * }</pre>
 *
 * <p>Thread-safe. It remembers only in memory: to carry that over a restart, save the bytes of
 * {@link #newest}, and accept them first.
 */
public final class Verifier {
  private static final int NONCE_BYTES = 32;

  private final PublicKey key;
  private final String name;
  private @Nullable Digest newest;

  /**
   * Trusts the holder of one key, about one store.
   *
   * @param key an Ed25519 key
   * @param name the writer's {@code shield.store}, a slash, and the name of the database
   */
  public Verifier(PublicKey key, String name) {
    SignedDigest.requireEd25519(key);
    this.key = key;
    this.name = Normalizer.normalize(name, Normalizer.Form.NFC);
  }

  /**
   * Checks a digest from anywhere. It may be stale, though no older than any accepted before.
   *
   * @throws ForkException if it contradicts the newest
   * @throws ShieldException with {@link Reason#ROLLBACK} if it is older than that, with {@link
   *     Reason#KEY} if it is another store's, and with {@link Reason#DAMAGED} if it is not genuine
   */
  public Digest accept(byte[] signedDigest) {
    Digest digest = new Digest(genuine(signedDigest));
    synchronized (this) {
      requireNotBehind(digest, newest);
      remember(digest);
    }
    return digest;
  }

  /**
   * Gets the current digest, which covers every write that was acknowledged before this call.
   *
   * @param signer takes a nonce to the writer, by any way, and returns the digest signed for it
   */
  public Digest refresh(UnaryOperator<byte[]> signer) {
    Digest known = newest().orElse(null);
    byte[] nonce = Entropy.bytes(NONCE_BYTES);
    SignedDigest signed = genuine(signer.apply(nonce.clone()));
    if (!Arrays.equals(signed.nonce(), nonce)) {
      throw new ShieldException(
          Reason.ROLLBACK, "The digest was not signed for this request; it may be a replay");
    }
    Digest digest = new Digest(signed);
    // Replies overtake each other, so each is held only to what was known before its request.
    requireNotBehind(digest, known);
    remember(digest);
    return digest;
  }

  public synchronized Optional<Digest> newest() {
    return Optional.ofNullable(newest);
  }

  private SignedDigest genuine(byte[] bytes) {
    SignedDigest signed = SignedDigest.parse(bytes);
    if (!signed.isBy(key)) {
      throw new ShieldException(
          Reason.DAMAGED, "The digest was altered, or signed with another key than this one");
    }
    if (!signed.statement().name().equals(name)) {
      throw new ShieldException(
          Reason.KEY,
          "The digest is of \"%s\", not of \"%s\""
              .formatted(Printable.of(signed.statement().name()), Printable.of(name)));
    }
    return signed;
  }

  private synchronized void remember(Digest digest) {
    Digest known = newest;
    if (known == null || digest.sequence() >= known.sequence()) {
      requireNotBehind(digest, known);
      newest = digest;
    }
  }

  private static void requireNotBehind(Digest digest, @Nullable Digest known) {
    if (known == null) {
      return;
    }
    boolean behind = digest.sequence() < known.sequence();
    if (behind ? contradict(digest, known) : contradict(known, digest)) {
      throw new ForkException(known, digest);
    }
    if (behind) {
      throw new ShieldException(
          Reason.ROLLBACK,
          "Digest %s is older than digest %s, which was seen before; ask another replica"
              .formatted(digest.sequence(), known.sequence()));
    }
  }

  private static boolean contradict(Digest earlier, Digest later) {
    long distance = later.sequence() - earlier.sequence();
    byte[] claimed = distance == 0 ? later.statement().hash() : later.statement().previous();
    return distance <= 1 && !Arrays.equals(claimed, earlier.statement().hash());
  }
}
