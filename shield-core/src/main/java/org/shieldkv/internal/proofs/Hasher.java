package org.shieldkv.internal.proofs;

import java.security.DigestException;
import java.security.MessageDigest;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.crypto.Sha256;

/** The hashes of a digest's trees. A first byte keeps each kind apart. For one thread. */
public final class Hasher {
  private static final byte VALUE = 0;
  private static final byte VERSION = 1;
  private static final byte LEAF = 2;
  private static final byte NODE = 3;
  private static final byte BOUNDS = 4;
  private static final byte RUN = 5;

  private static final int HASH = Sha256.BYTES;

  private final MessageDigest sha256 = Sha256.start();

  /** What follows the oldest run. */
  public static byte[] noRuns() {
    return new byte[HASH];
  }

  public byte[] value(byte[] value) {
    sha256.update(VALUE);
    return sha256.digest(value);
  }

  /**
   * The chain of {@link RecordVersions} from the one at {@code index}, with that of {@code older}
   * ones behind it. There must be at least one of either.
   */
  public byte[] chain(byte[] versions, int index, byte @Nullable [] older) {
    byte[] chain = older;
    for (int i = RecordVersions.count(versions) - 1; i >= index; i--) {
      sha256.update(VERSION);
      sha256.update(versions, i * RecordVersions.BYTES, RecordVersions.BYTES);
      chain = chain == null ? sha256.digest() : sha256.digest(chain);
    }
    return Objects.requireNonNull(chain);
  }

  public byte[] leaf(byte[] key, byte[] chain) {
    sha256.update(LEAF);
    sha256.update(chain);
    return sha256.digest(key);
  }

  /** The row above a row of hashes that starts at an even place. An odd last one moves up as is. */
  public byte[] parents(byte[] row) {
    int pairs = row.length / (2 * HASH);
    byte[] parents = new byte[row.length - pairs * HASH];
    try {
      for (int pair = 0; pair < pairs; pair++) {
        sha256.update(NODE);
        sha256.update(row, 2 * pair * HASH, 2 * HASH);
        sha256.digest(parents, pair * HASH, HASH);
      }
    } catch (DigestException e) {
      throw new IllegalStateException("The row has room for each hash", e);
    }
    System.arraycopy(row, 2 * pairs * HASH, parents, pairs * HASH, parents.length - pairs * HASH);
    return parents;
  }

  public byte[] bounds(byte[] first, byte[] last) {
    return sha256.digest(new Encoder().u8(BOUNDS).sized(first).sized(last).toBytes());
  }

  /** The hash of a run and all older ones. */
  public byte[] run(long leaves, byte[] root, byte[] bounds, byte[] older) {
    return sha256.digest(
        new Encoder().u8(RUN).u64(leaves).raw(root).raw(bounds).raw(older).toBytes());
  }
}
