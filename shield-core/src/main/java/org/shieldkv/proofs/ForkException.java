package org.shieldkv.proofs;

import org.shieldkv.ShieldException;

/**
 * The signer has vouched for two histories of one store: its key has leaked, it was restored from a
 * backup, or it lies. The two digests show that to anyone who has the public key.
 */
public final class ForkException extends ShieldException {
  private static final long serialVersionUID = 1L;

  private final byte[] seen;
  private final byte[] offered;

  ForkException(Digest seen, Digest offered) {
    super(
        Reason.ROLLBACK,
        "The store has forked: digest %s contradicts digest %s, which was seen before; keep both as evidence"
            .formatted(offered.sequence(), seen.sequence()));
    this.seen = seen.toBytes();
    this.offered = offered.toBytes();
  }

  public byte[] seen() {
    return seen.clone();
  }

  public byte[] offered() {
    return offered.clone();
  }
}
