package org.shieldkv.proofs;

import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.proofs.KeyRange;
import org.shieldkv.internal.proofs.ProofFormat;

/**
 * A question about one key or a range of keys, now or at an earlier time. The prover and the
 * verifier are each given the same one. Keys are ordered by their unsigned bytes. Immutable.
 */
public final class Query {
  private final byte[] from;
  private final byte @Nullable [] to;
  private final @Nullable Instant time;
  private final int limit;

  private Query(byte[] from, byte @Nullable [] to, @Nullable Instant time, int limit) {
    this.from = from;
    this.to = to;
    this.time = time;
    this.limit = limit;
  }

  /** {@code key} has 1 to 4,096 bytes. */
  public static Query key(byte[] key) {
    require(
        key.length > 0 && key.length <= ProofFormat.MAX_KEY_BYTES, "A key has 1 to 4,096 bytes");
    return range(key, ProofFormat.successor(key));
  }

  /**
   * The keys between two bounds.
   *
   * @param from inclusive; null for the start
   * @param to exclusive, and after {@code from}; null for no end
   */
  public static Query range(byte @Nullable [] from, byte @Nullable [] to) {
    byte[] start = from == null ? new byte[0] : from.clone();
    byte[] end = to == null ? null : to.clone();
    require(
        Math.max(start.length, end == null ? 0 : end.length) <= ProofFormat.MAX_BOUND_BYTES,
        "The bounds of a range have at most 4,097 bytes");
    require(
        end == null || Arrays.compareUnsigned(start, end) < 0, "A range must end after its start");
    return new Query(start, end, null, Integer.MAX_VALUE);
  }

  /** The keys that start with {@code prefix}. */
  public static Query prefix(byte[] prefix) {
    for (int length = prefix.length; length > 0; length--) {
      byte[] end = Arrays.copyOf(prefix, length);
      if (++end[length - 1] != 0) {
        return range(prefix, end);
      }
    }
    return range(prefix, null);
  }

  /** As it was at {@code time}, by the writer's clock. The digest must cover that. */
  public Query at(Instant time) {
    return new Query(from, to, Objects.requireNonNull(time), limit);
  }

  /** Only the first so many records. {@link Answer#next} asks for the rest. */
  public Query limit(int records) {
    require(records > 0, "A limit is at least 1");
    return new Query(from, to, time, records);
  }

  /** {@link Integer#MAX_VALUE} if there is none. */
  public int limit() {
    return limit;
  }

  public byte[] from() {
    return from.clone();
  }

  public Optional<byte[]> to() {
    return Optional.ofNullable(to).map(byte[]::clone);
  }

  public Optional<Instant> time() {
    return Optional.ofNullable(time);
  }

  KeyRange range() {
    return new KeyRange(from, to);
  }

  Optional<Query> after(byte[] key) {
    return range().endsBy(key)
        ? Optional.empty()
        : Optional.of(new Query(ProofFormat.successor(key), to, time, limit));
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new ShieldException(Reason.ARGUMENT, message);
    }
  }
}
