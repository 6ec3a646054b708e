package org.shieldkv.internal.text;

import java.nio.file.Path;
import java.util.HexFormat;

/** Makes names from users and from storage safe to put in a message. */
public final class Printable {
  private static final int MAX_CHARS = 1024;

  private Printable() {}

  /** Escapes whatever could drive a terminal, forge a log line or hide, and cuts very long text. */
  public static String of(Object value) {
    // A Path squeezes the two slashes of a URI.
    String text =
        value instanceof Path
            ? value.toString().replaceFirst("^(\\w+:)/", "$1//")
            : value.toString();
    StringBuilder out = new StringBuilder();
    text.codePoints().limit(MAX_CHARS).forEach(c -> append(out, c));
    return text.codePointCount(0, text.length()) > MAX_CHARS ? out + "..." : out.toString();
  }

  private static void append(StringBuilder out, int codePoint) {
    switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR -> {
        for (char unit : Character.toChars(codePoint)) {
          out.append("\\u").append(HexFormat.of().toHexDigits(unit));
        }
      }
      default -> out.appendCodePoint(codePoint);
    }
  }
}
