package org.shieldkv.internal.text;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Strict conversions of text. It may be secret, so these methods wipe their working copies. */
public final class Text {
  /** Completes a sentence about bytes that {@link #decode} refused. */
  public static final String NOT_TEXT =
      "is not valid UTF-8 text (nor UTF-16 with a byte order mark)";

  private static final int MAX_UTF8_BYTES_PER_CHAR = 3;

  private Text() {}

  /**
   * Decodes UTF-8, or UTF-16 that has a byte order mark, and drops the mark. Returns null for
   * anything else, and for text with a NUL, which is what UTF-16 without a mark looks like.
   */
  public static char @Nullable [] decode(byte[] bytes) {
    Charset charset = UTF_8;
    int start = 0;
    if (hasUtf8Mark(bytes)) {
      start = 3;
    } else if (hasUtf16Mark(bytes)) {
      charset = bytes[0] == (byte) 0xFF ? UTF_16LE : UTF_16BE;
      start = 2;
    }
    char[] chars = new char[bytes.length];
    try {
      CharBuffer out = CharBuffer.wrap(chars);
      ByteBuffer in = ByteBuffer.wrap(bytes, start, bytes.length - start);
      if (charset.newDecoder().decode(in, out, true).isError()
          || out.flip().chars().anyMatch(c -> c == 0)) {
        return null;
      }
      return Arrays.copyOf(chars, out.limit());
    } finally {
      Arrays.fill(chars, '\0');
    }
  }

  /** Encodes as UTF-8, or returns null if {@code text} holds half of a surrogate pair. */
  public static byte @Nullable [] encode(CharSequence text) {
    byte[] bytes = new byte[Math.multiplyExact(text.length(), MAX_UTF8_BYTES_PER_CHAR)];
    try {
      ByteBuffer out = ByteBuffer.wrap(bytes);
      boolean failed = UTF_8.newEncoder().encode(CharBuffer.wrap(text), out, true).isError();
      return failed ? null : Arrays.copyOf(bytes, out.position());
    } finally {
      Arrays.fill(bytes, (byte) 0);
    }
  }

  public static boolean hasUtf8Mark(byte[] bytes) {
    return bytes.length >= 3
        && bytes[0] == (byte) 0xEF
        && bytes[1] == (byte) 0xBB
        && bytes[2] == (byte) 0xBF;
  }

  public static boolean hasUtf16Mark(byte[] bytes) {
    return bytes.length >= 2
        && ((bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE)
            || (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF));
  }

  public static boolean isAscii(CharSequence text) {
    return text.chars().allMatch(c -> c < 0x80);
  }

  /** Drops surrounding white space. The result is a view if {@code text} is a buffer. */
  public static CharSequence strip(CharSequence text) {
    int start = 0;
    int end = text.length();
    while (start < end && isSpace(text.charAt(start))) {
      start++;
    }
    while (end > start && isSpace(text.charAt(end - 1))) {
      end--;
    }
    return text.subSequence(start, end);
  }

  /**
   * Unicode's White_Space, the zero-width space and the byte order mark. They are listed here
   * because a passphrase must mean the same under every JDK's Unicode tables.
   */
  public static boolean isSpace(char c) {
    return switch (c) {
      case ' ', 0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000, 0xFEFF -> true;
      default -> (c >= '\t' && c <= '\r') || (c >= 0x2000 && c <= 0x200B);
    };
  }
}
