package org.shieldkv.internal.proofs;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The keys from {@code from} and before {@code to}, which is null for no end. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record KeyRange(byte[] from, byte @Nullable [] to) {
  public boolean contains(byte[] key) {
    return Arrays.compareUnsigned(key, from) >= 0 && !endsBefore(key);
  }

  public boolean isOneKey() {
    return ProofFormat.isSuccessor(from, to);
  }

  /** Whether it has no key from {@code first} to {@code last}, both included. */
  public boolean misses(byte[] first, byte[] last) {
    return Arrays.compareUnsigned(last, from) < 0 || endsBefore(first);
  }

  /** Whether it has no key after {@code key}. */
  public boolean endsBy(byte[] key) {
    return endsBefore(key) || ProofFormat.isSuccessor(key, to);
  }

  /** The part up to and with {@code last}. */
  public KeyRange through(byte[] last) {
    return new KeyRange(from, ProofFormat.successor(last));
  }

  private boolean endsBefore(byte[] key) {
    return to != null && Arrays.compareUnsigned(key, to) >= 0;
  }
}
