package org.shieldkv.internal.format;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;

/**
 * The secret by which a manifest knows a file; see {@code docs/integrity.md}. Only a copy under a
 * new key shares it with a file.
 */
public final class Token {
  static final int BYTES = 16;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final byte[] bytes = new byte[BYTES];

  private Token() {}

  public static Token read(ByteBuffer from) {
    Token token = new Token();
    from.get(token.bytes);
    return token;
  }

  /** For a file that nothing pins. */
  public static Token random() {
    Token token = new Token();
    RANDOM.nextBytes(token.bytes);
    return token;
  }

  /** In constant time. */
  public boolean matches(Token other) {
    return MessageDigest.isEqual(bytes, other.bytes);
  }

  byte[] expose() {
    return bytes.clone();
  }
}
