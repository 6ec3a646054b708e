package org.shieldkv.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.shieldkv.internal.crypto.Sha256;

/**
 * The secret by which a manifest or a list knows a file; see {@code docs/design/integrity.md}. Only
 * a copy under a new key shares it with a file.
 */
public final class Token {
  public static final int BYTES = 16;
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

  /** Only into what will be encrypted. */
  public void write(ByteBuffer to) {
    to.put(bytes);
  }

  /** Another token, which tells nothing about this one. */
  public Token derive(String label) {
    byte[] text = label.getBytes(UTF_8);
    return read(ByteBuffer.wrap(Sha256.hmac(bytes, text, text.length)));
  }

  /** 32 hexadecimal digits that stand for it, and are no secret. */
  public String fingerprint() {
    return HexFormat.of().formatHex(derive("shield 2 fingerprint").bytes);
  }

  byte[] expose() {
    return bytes.clone();
  }
}
