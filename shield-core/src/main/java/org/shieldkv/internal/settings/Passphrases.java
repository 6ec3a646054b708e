package org.shieldkv.internal.settings;

import java.nio.CharBuffer;
import java.text.Normalizer;
import java.util.Arrays;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Text;

/** Brings a passphrase to one form. Changing that form would lock people out of their keyrings. */
public final class Passphrases {
  static final int MAX_BYTES = 4096;

  private Passphrases() {}

  /** Copies and checks {@code passphrase}. */
  public static Secret inCode(char[] passphrase) {
    String origin = "the char[] given in code";
    Secret secret = Secret.inCode(origin, encode(CharBuffer.wrap(passphrase), origin));
    Arrays.fill(read(secret), (byte) 0);
    return secret;
  }

  /** Returns UTF-8 in NFC, stripped, with LF for CRLF. The caller wipes it. */
  public static byte[] read(Secret secret) {
    byte[] raw = secret.read();
    char[] chars = Text.decode(raw);
    Arrays.fill(raw, (byte) 0);
    if (chars == null) {
      throw refusal(secret, Text.NOT_TEXT + "; save it as UTF-8, and random bytes as base64");
    }
    try {
      CharSequence text = Text.strip(CharBuffer.wrap(chars, 0, dropCarriageReturns(chars)));
      // The normaliser makes strings, which cannot be wiped; ASCII has no need of it.
      if (!Text.isAscii(text)) {
        text = Normalizer.normalize(text, Normalizer.Form.NFC);
      }
      byte[] bytes = encode(text, secret);
      if (bytes.length == 0) {
        throw refusal(secret, "is empty");
      }
      if (bytes.length > MAX_BYTES) {
        Arrays.fill(bytes, (byte) 0);
        throw refusal(secret, "is longer than the limit of " + MAX_BYTES + " bytes");
      }
      return bytes;
    } finally {
      Arrays.fill(chars, '\0');
    }
  }

  private static int dropCarriageReturns(char[] chars) {
    int length = 0;
    for (int i = 0; i < chars.length; i++) {
      if (chars[i] != '\r' || i + 1 == chars.length || chars[i + 1] != '\n') {
        chars[length++] = chars[i];
      }
    }
    return length;
  }

  private static byte[] encode(CharSequence text, Object origin) {
    byte[] bytes = Text.encode(text);
    if (bytes == null) {
      throw refusal(origin, "is not valid Unicode");
    }
    return bytes;
  }

  private static ShieldException refusal(Object origin, String problem) {
    return new ShieldException(Reason.SETTINGS, "The passphrase in " + origin + " " + problem);
  }
}
