package org.shieldkv.cli.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.shieldkv.internal.text.Printable;

/**
 * A command's streams and environment. Text is UTF-8 whatever the locale. A failed write to
 * standard output is a {@link Failure}, where {@code System.out} would swallow it.
 */
public final class Console {
  private static final int BUFFER_BYTES = 64 << 10;

  private final InputStream in;
  private final OutputStream out;
  private final PrintWriter err;
  private final boolean terminal;
  private final Map<String, String> environment;

  /** Set after the first failure of standard output, which is then the only one reported. */
  private boolean broken;

  public Console(
      InputStream in,
      OutputStream out,
      OutputStream err,
      boolean terminal,
      Map<String, String> environment) {
    this.in = in;
    this.out = new BufferedOutputStream(out, BUFFER_BYTES);
    this.err = new PrintWriter(err, true, UTF_8);
    this.terminal = terminal;
    this.environment = environment;
  }

  public static Console ofThisProcess() {
    return new Console(
        System.in,
        new FileOutputStream(FileDescriptor.out),
        System.err,
        outputIsTerminal(),
        System.getenv());
  }

  // System.console() says no as soon as standard input is redirected.
  private static boolean outputIsTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/1")).toString();
      return device.matches("/dev/(pts/|tty|console).*");
    } catch (IOException e) {
      // Escaping on a guess would corrupt values that are redirected to a file.
      return false;
    }
  }

  public byte[] readAll(int maxBytes) throws IOException {
    byte[] input = in.readNBytes(maxBytes + 1);
    if (input.length > maxBytes) {
      throw Failure.usage("Standard input is over the limit of " + (maxBytes >> 20) + " MiB");
    }
    return input;
  }

  public PrintWriter err() {
    return err;
  }

  /** Whether standard output is a terminal, where raw bytes must not go. */
  public boolean isTerminal() {
    return terminal;
  }

  Optional<Path> defaultConfig() {
    return Optional.ofNullable(environment.get("SHIELD_CONFIG"))
        .filter(value -> !value.isEmpty())
        .map(Path::of);
  }

  public void write(byte[] bytes, int length) {
    try {
      out.write(bytes, 0, length);
    } catch (IOException e) {
      throw outputFailed(e);
    }
  }

  public void print(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    write(bytes, bytes.length);
  }

  public void println(String line) {
    print(line + "\n");
  }

  /** For commands that take a while. */
  public void printNow(String line) {
    println(line);
    flush();
  }

  public void flush() {
    try {
      if (!broken) {
        out.flush();
      }
    } catch (IOException e) {
      throw outputFailed(e);
    }
  }

  /** One line on standard error, with whatever could drive a terminal escaped. */
  public void warn(String message) {
    err.println("shield: " + Printable.of(message));
  }

  private Failure outputFailed(IOException e) {
    broken = true;
    return new Failure(
        "Broken pipe".equals(e.getMessage()) ? Exit.CLOSED_PIPE : Exit.IO,
        "Cannot write to standard output: " + e.getMessage());
  }
}
