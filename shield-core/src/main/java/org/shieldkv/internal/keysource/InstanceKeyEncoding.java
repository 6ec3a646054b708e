package org.shieldkv.internal.keysource;

import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.text.Text;
import org.shieldkv.keys.DataKey;

/** Reads 256 bits that are written raw, in hexadecimal or in base64. */
final class InstanceKeyEncoding {
  private static final int HEX_CHARS = 64;
  private static final int BASE64_CHARS = 43;
  private static final int MARK_BYTES = 3;

  private InstanceKeyEncoding() {}

  /** The caller wipes the result. */
  static byte[] read(Secret secret) {
    byte[] bytes = secret.read();
    char[] text = asText(bytes);
    try {
      byte[] key = text == null ? raw(bytes) : encoded(text);
      if (key == null) {
        throw new ShieldException(
            Reason.SETTINGS,
            ("The instance key in %s is not 256 bits: it holds %s bytes of %s. Give 32 random bytes,"
                    + " raw or as 64 hexadecimal digits or in base64; `openssl rand -hex 32` makes"
                    + " a key. For a passphrase, use a keyring")
                .formatted(secret, bytes.length, text == null ? "binary data" : "text"));
      }
      return key;
    } finally {
      Arrays.fill(bytes, (byte) 0);
      if (text != null) {
        Arrays.fill(text, '\0');
      }
    }
  }

  /** Returns null unless the bytes read as text, as fewer than 1 in 10^10 random keys do. */
  private static char @Nullable [] asText(byte[] bytes) {
    char[] chars = Text.decode(bytes);
    if (chars == null) {
      return null;
    }
    CharBuffer text = CharBuffer.wrap(chars);
    // Nearly any bytes are valid UTF-16, so there only ASCII counts.
    if ((Text.hasUtf16Mark(bytes) && !Text.isAscii(text))
        || text.chars().anyMatch(c -> Character.isISOControl(c) && "\t\r\n".indexOf(c) < 0)) {
      Arrays.fill(chars, '\0');
      return null;
    }
    return chars;
  }

  /**
   * Each mix of a byte order mark and a line ending gives another length, so the length alone says
   * what to drop, whatever the key's own first and last bytes are.
   */
  private static byte @Nullable [] raw(byte[] bytes) {
    int start = bytes.length >= DataKey.BYTES + MARK_BYTES ? MARK_BYTES : 0;
    int end = start + DataKey.BYTES;
    boolean ends =
        switch (bytes.length - end) {
          case 0 -> true;
          case 1 -> bytes[end] == '\n';
          case 2 -> bytes[end] == '\r' && bytes[end + 1] == '\n';
          default -> false;
        };
    return ends && (start == 0 || Text.hasUtf8Mark(bytes))
        ? Arrays.copyOfRange(bytes, start, end)
        : null;
  }

  private static byte @Nullable [] encoded(char[] text) {
    // Inner white space goes too: xxd wraps its lines, and od puts spaces between bytes.
    int length = 0;
    for (char c : text) {
      if (!Text.isSpace(c)) {
        text[length++] = c;
      }
    }
    try {
      if (length == HEX_CHARS) {
        return hex(text);
      }
      boolean padded = length == BASE64_CHARS + 1 && text[BASE64_CHARS] == '=';
      return length == BASE64_CHARS || padded ? base64(text) : null;
    } catch (IllegalArgumentException quotesTheKey) {
      return null;
    }
  }

  private static byte[] hex(char[] text) {
    return HexFormat.of().parseHex(CharBuffer.wrap(text, 0, HEX_CHARS));
  }

  private static byte[] base64(char[] text) {
    byte[] ascii = new byte[BASE64_CHARS];
    try {
      for (int i = 0; i < ascii.length; i++) {
        char c = text[i];
        ascii[i] = (byte) (c == '-' ? '+' : c == '_' ? '/' : c < 0x80 && c != '=' ? c : '?');
      }
      return Base64.getDecoder().decode(ascii);
    } finally {
      Arrays.fill(ascii, (byte) 0);
    }
  }
}
