package org.shieldkv.internal.keyring;

import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.params.Argon2Parameters;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;

/** The parameters of Argon2id. */
public record Argon2Cost(int memoryKib, int passes, int lanes) {
  /** The second recommendation of RFC 9106. */
  public static final Argon2Cost STANDARD = new Argon2Cost(64 * 1024, 3, 4);

  /** Does not slow down guessing at all. */
  public static final Argon2Cost FOR_TESTS = new Argon2Cost(8, 1, 1);

  private static final int MAX_MEMORY_KIB = 1024 * 1024;
  private static final int MAX_PASSES = 16;
  private static final int MAX_LANES = 16;
  private static final int MIN_KIB_PER_LANE = 8;
  private static final int HEAP_MARGIN_MIB = 8;

  /** Derivations take turns, so that opening several keyrings at once needs no more heap. */
  private static final Object ONE_AT_A_TIME = new Object();

  /** The parameters come from a file before it is authenticated, so they must be bounded. */
  public boolean isWithinLimits() {
    return lanes >= 1
        && lanes <= MAX_LANES
        && passes >= 1
        && passes <= MAX_PASSES
        && memoryKib >= MIN_KIB_PER_LANE * lanes
        && memoryKib <= MAX_MEMORY_KIB;
  }

  /** The caller wipes the result. */
  public byte[] derive(byte[] passphrase, byte[] salt) {
    // Asking first spares a JVM that is set to exit, or to dump its heap, when memory runs out.
    if (Runtime.getRuntime().maxMemory() >> 20 < memoryKib / 1024 + HEAP_MARGIN_MIB) {
      throw heapTooSmall(null);
    }
    synchronized (ONE_AT_A_TIME) {
      try {
        return run(passphrase, salt);
      } catch (OutOfMemoryError e) {
        throw heapTooSmall(e);
      }
    }
  }

  private byte[] run(byte[] passphrase, byte[] salt) {
    Argon2BytesGenerator generator = new Argon2BytesGenerator();
    generator.init(
        new Argon2Parameters.Builder(Argon2Parameters.ARGON2_id)
            .withVersion(Argon2Parameters.ARGON2_VERSION_13)
            .withMemoryAsKB(memoryKib)
            .withIterations(passes)
            .withParallelism(lanes)
            .withSalt(salt)
            .build());
    byte[] key = new byte[Aead.KEY_BYTES];
    generator.generateBytes(passphrase, key);
    return key;
  }

  private ShieldException heapTooSmall(@Nullable OutOfMemoryError cause) {
    return new ShieldException(
        Reason.UNSUPPORTED,
        "A passphrase needs %s MiB of free heap for Argon2id, which this JVM lacks; raise -Xmx"
            .formatted(memoryKib / 1024),
        cause);
  }
}
