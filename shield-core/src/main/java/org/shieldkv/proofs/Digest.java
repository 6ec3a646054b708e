package org.shieldkv.proofs;

import java.time.Instant;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.proofs.DigestStatement;
import org.shieldkv.internal.proofs.ProofChecker;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.internal.proofs.SignedDigest;

/**
 * One state of a store, whose signature a {@link Verifier} has checked. It stays good for the
 * proofs that were made for it, also after newer ones. Immutable.
 */
public final class Digest {
  private final SignedDigest signed;

  Digest(SignedDigest signed) {
    this.signed = signed;
  }

  /** It grows with each digest of a store. A prover takes it, to prove against this one. */
  public long sequence() {
    return statement().sequence();
  }

  /** It covers every write up to this time, by the writer's clock, and none after. */
  public Instant time() {
    return ProofFormat.instantOf(statement().time());
  }

  /** The earliest time that a query can be about. */
  public Instant horizon() {
    return ProofFormat.instantOf(statement().horizon());
  }

  /**
   * Returns the one true answer to {@code query}.
   *
   * @throws ShieldException with {@link Reason#DAMAGED} if {@code proof} does not show it, and with
   *     {@link Reason#ARGUMENT} if this digest does not cover the query's time
   */
  public Answer check(Query query, byte[] proof) {
    long time = statement().timeOf(query.time());
    return new Answer(
        query, ProofChecker.check(statement(), query.range(), time, query.limit(), proof));
  }

  /** As it was signed. */
  public byte[] toBytes() {
    return signed.toBytes();
  }

  @Override
  public String toString() {
    return statement().toString();
  }

  DigestStatement statement() {
    return signed.statement();
  }
}
