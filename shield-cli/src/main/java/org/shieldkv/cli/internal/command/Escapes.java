package org.shieldkv.cli.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Shows any bytes as text that cannot drive a terminal, and that {@code printf %b} reads back. */
public final class Escapes {
  private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\nt]|x\\p{XDigit}{2}|)");

  private Escapes() {}

  /** For one field of a line: tabs and line breaks are escaped too. */
  public static String field(byte[] bytes) {
    return escape(ByteBuffer.wrap(bytes), false, true);
  }

  /** Keeps tabs and line breaks. Unless {@code last}, a cut character is left in the buffer. */
  public static String lines(ByteBuffer bytes, boolean last) {
    return escape(bytes, true, last);
  }

  /** The inverse of {@link #field}. {@code what} names it if it is malformed. */
  public static byte[] parse(String what, String field) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    int done = 0;
    for (Matcher escape = ESCAPE.matcher(field); escape.find(); done = escape.end()) {
      out.writeBytes(field.substring(done, escape.start()).getBytes(UTF_8));
      out.write(
          switch (escape.group(1)) {
            case "\\" -> '\\';
            case "n" -> '\n';
            case "t" -> '\t';
            case "" ->
                throw Failure.usage(
                    what + " has a backslash that starts none of \\\\, \\t, \\n and \\xNN");
            default -> HexFormat.fromHexDigits(escape.group(1).substring(1));
          });
    }
    out.writeBytes(field.substring(done).getBytes(UTF_8));
    return out.toByteArray();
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
