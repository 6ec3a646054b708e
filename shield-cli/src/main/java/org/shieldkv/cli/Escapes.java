package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;

/** Shows any bytes as text that cannot drive a terminal, and that {@code printf %b} reads back. */
final class Escapes {
  private Escapes() {}

  /** For one field of a line: tabs and line breaks are escaped too. */
  static String field(byte[] bytes) {
    return escape(ByteBuffer.wrap(bytes), false, true);
  }

  /** Keeps tabs and line breaks. Unless {@code last}, a cut character is left in the buffer. */
  static String lines(ByteBuffer bytes, boolean last) {
    return escape(bytes, true, last);
  }

  private static String escape(ByteBuffer bytes, boolean keepsLines, boolean last) {
    StringBuilder out = new StringBuilder();
    CharsetDecoder decoder = UTF_8.newDecoder();
    CharBuffer text = CharBuffer.allocate(bytes.remaining());
    while (true) {
      CoderResult result = decoder.decode(bytes, text.clear(), last);
      text.flip().codePoints().forEach(character -> append(out, character, keepsLines));
      if (!result.isError()) {
        return out.toString();
      }
      appendByte(out, bytes.get());
    }
  }

  private static void append(StringBuilder out, int character, boolean keepsLines) {
    switch (character) {
      case '\\' -> out.append("\\\\");
      case '\n' -> out.append(keepsLines ? "\n" : "\\n");
      case '\t' -> out.append(keepsLines ? "\t" : "\\t");
      default -> {
        if (isVisible(character)) {
          out.appendCodePoint(character);
        } else {
          for (byte unit : Character.toString(character).getBytes(UTF_8)) {
            appendByte(out, unit);
          }
        }
      }
    }
  }

  private static boolean isVisible(int character) {
    return switch (Character.getType(character)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      default -> true;
    };
  }

  private static void appendByte(StringBuilder out, byte unit) {
    out.append("\\x").append(HexFormat.of().toHexDigits(unit));
  }
}
