package org.shieldkv.internal.keys;

import java.util.Arrays;
import java.util.function.Function;
import org.shieldkv.keys.DataKey;

/** Lends the bytes of a key. */
public final class KeyBytes {
  private KeyBytes() {}

  /** The array is wiped when {@code action} ends. */
  public static <T> T use(DataKey key, Function<byte[], T> action) {
    byte[] secret = new byte[DataKey.BYTES];
    try {
      key.exposeSecret(secret);
      return action.apply(secret);
    } finally {
      Arrays.fill(secret, (byte) 0);
    }
  }
}
