package org.shieldkv.internal.crypto;

import java.security.SecureRandom;

/** The one source of keys, salts and nonces. */
public final class Entropy {
  private static final SecureRandom RANDOM = new SecureRandom();

  private Entropy() {}

  public static byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }
}
