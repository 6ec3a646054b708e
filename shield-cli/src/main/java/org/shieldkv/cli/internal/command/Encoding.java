package org.shieldkv.cli.internal.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How keys and values are given and shown. */
public final class Encoding {
  private static final int MIB = 1 << 20;

  @Option(names = "--hex", description = "Keys and values are in hexadecimal, in and out.")
  private boolean hex;

  /** The bytes that an argument stands for. {@code what} names it if it is malformed. */
  public byte[] parse(String what, String argument) {
    return hex ? parseHex("With --hex, " + what, argument) : argument.getBytes(UTF_8);
  }

  public static byte[] parseHex(String what, String argument) {
    try {
      return HexFormat.of().parseHex(argument.replaceAll("\\s", "").replaceFirst("^0[xX]", ""));
    } catch (IllegalArgumentException e) {
      throw Failure.usage(what + " must be pairs of hexadecimal digits");
    }
  }

  /** The same for a field of a line, as {@link #show} writes it. */
  public byte[] parseField(String what, String field) {
    return hex ? parse(what, field) : Escapes.parse(what, field);
  }

  /** The argument or, without one, all of standard input. */
  public byte[] value(@Nullable String argument, Console console, int maxMebibytes)
      throws IOException {
    if (argument != null) {
      return parse("VALUE", argument);
    }
    byte[] input = console.readAll(maxMebibytes * MIB);
    return hex ? parse("VALUE", new String(input, ISO_8859_1)) : input;
  }

  public String show(byte[] bytes) {
    return hex ? HexFormat.of().formatHex(bytes) : Escapes.field(bytes);
  }

  /** A pipe or a file gets exactly its bytes, and a terminal gets them escaped. */
  public void printValue(byte[] value, Console console) {
    if (hex) {
      console.println(show(value));
    } else if (console.isTerminal()) {
      console.println(Escapes.lines(ByteBuffer.wrap(value), true));
    } else {
      console.write(value, value.length);
    }
  }
}
