package org.shieldkv.keys;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.crypto.Sha256;

/**
 * Names one data key. It is stored in the clear in the file's header.
 *
 * <p>The first byte is the type of the source that issued it, and the next 16 name the instance of
 * that source; the rest is opaque. Types from 128 up are free for applications' own sources.
 */
public final class KeyId {
  public static final int MAX_BYTES = 512;
  private static final int FINGERPRINT_BYTES = 16;

  private final byte[] bytes;

  private KeyId(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Copies an id of 1 to {@link #MAX_BYTES} bytes. */
  public static KeyId of(byte[] bytes) {
    if (bytes.length == 0 || bytes.length > MAX_BYTES) {
      throw new IllegalArgumentException(
          "A key id has 1 to " + MAX_BYTES + " bytes, not " + bytes.length);
    }
    return new KeyId(bytes.clone());
  }

  public byte[] toBytes() {
    return bytes.clone();
  }

  /** The 32 hexadecimal digits by which commands and messages name this key. */
  public String fingerprint() {
    return HexFormat.of().formatHex(Sha256.digest(bytes), 0, FINGERPRINT_BYTES);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyId id && Arrays.equals(bytes, id.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return fingerprint();
  }
}
