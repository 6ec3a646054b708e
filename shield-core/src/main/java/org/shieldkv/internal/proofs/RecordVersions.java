package org.shieldkv.internal.proofs;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.crypto.Sha256;

/**
 * Reads and makes the versions of a key, which lie newest first in one array. Each is a time, a
 * kind and the hash of a value: the bytes that are hashed, stored and sent.
 */
public final class RecordVersions {
  public static final int BYTES = Long.BYTES + 1 + Sha256.BYTES;

  public static final int PUT = 1;
  public static final int DELETED = 2;

  /** Stands for the versions that a key had too many of. No answer rests on it. */
  public static final int FORGOTTEN = 3;

  private RecordVersions() {}

  /** Only a put has a {@code valueHash}. */
  public static byte[] one(long time, int kind, byte @Nullable [] valueHash) {
    byte[] version = new byte[BYTES];
    ByteBuffer.wrap(version).putLong(time);
    version[Long.BYTES] = (byte) kind;
    if (valueHash != null) {
      System.arraycopy(valueHash, 0, version, Long.BYTES + 1, Sha256.BYTES);
    }
    return version;
  }

  public static int count(byte[] versions) {
    return versions.length / BYTES;
  }

  public static long time(byte[] versions, int index) {
    return ByteBuffer.wrap(versions).getLong(index * BYTES);
  }

  public static int kind(byte[] versions, int index) {
    return versions[index * BYTES + Long.BYTES];
  }

  public static byte[] valueHash(byte[] versions, int index) {
    return Arrays.copyOfRange(versions, (index + 1) * BYTES - Sha256.BYTES, (index + 1) * BYTES);
  }

  /** How many are later than {@code time}, which is also the index of the one in force then. */
  public static int laterThan(byte[] versions, long time) {
    int later = 0;
    while (later < count(versions) && time(versions, later) > time) {
      later++;
    }
    return later;
  }
}
