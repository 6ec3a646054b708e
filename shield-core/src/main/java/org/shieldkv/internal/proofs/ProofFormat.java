package org.shieldkv.internal.proofs;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The constants that provers and verifiers share. */
public final class ProofFormat {
  /** "SHPF". */
  public static final int MAGIC = 0x53485046;

  public static final int VERSION = 1;

  public static final int MAX_KEY_BYTES = 4096;

  /** A bound may be a longest key and a zero, which is what follows that key. */
  public static final int MAX_BOUND_BYTES = MAX_KEY_BYTES + 1;

  public static final int MAX_VALUE_BYTES = 8 << 20;
  public static final int MAX_PROOF_BYTES = 16 << 20;

  /** In one proof. A key that several runs hold counts once for each. */
  public static final int MAX_LEAVES = 200_000;

  public static final int MAX_RUNS = 32;
  public static final long MAX_RUN_LEAVES = 1L << 48;

  /** Of one key in one run. */
  public static final int MAX_VERSIONS = 10_000;

  /** A run is shown by its key range, which the query misses, or by some of its leaves. */
  public static final int OUTSIDE = 0;

  public static final int WINDOW = 1;

  private ProofFormat() {}

  /** The first key after {@code key}. */
  public static byte[] successor(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }

  static boolean isSuccessor(byte[] key, byte @Nullable [] other) {
    return other != null
        && other.length == key.length + 1
        && other[key.length] == 0
        && Arrays.equals(key, 0, key.length, other, 0, key.length);
  }

  /** Nanoseconds since 1970. */
  public static long nanosOf(Instant time) {
    try {
      return Instant.EPOCH.until(time, ChronoUnit.NANOS);
    } catch (ArithmeticException e) {
      return time.isBefore(Instant.EPOCH) ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
  }

  public static Instant instantOf(long nanos) {
    return Instant.ofEpochSecond(0, nanos);
  }
}
