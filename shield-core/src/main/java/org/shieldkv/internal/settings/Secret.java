package org.shieldkv.internal.settings;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;

/**
 * Where a passphrase or an instance key comes from.
 *
 * <p>Messages name the setting and not its value, because people put the secret itself there.
 */
public final class Secret {
  static final int MAX_FILE_BYTES = 16 * 1024;

  private final String origin;
  private final Supplier<byte[]> reader;
  private final BooleanSupplier canBeReadAgain;

  /** Empty unless the secret was given in code. */
  private final byte[] held;

  private Secret(
      String origin, Supplier<byte[]> reader, BooleanSupplier canBeReadAgain, byte[] held) {
    this.origin = origin;
    this.reader = reader;
    this.canBeReadAgain = canBeReadAgain;
    this.held = held;
  }

  /** Takes ownership of {@code bytes}. */
  public static Secret inCode(String origin, byte[] bytes) {
    return new Secret(origin, bytes::clone, () -> true, bytes);
  }

  public static Secret inFile(String origin, Path file) {
    BooleanSupplier isNoPipe = () -> Files.isRegularFile(file) || !Files.exists(file);
    return new Secret(origin, () -> readFile(origin, file), isNoPipe, new byte[0]);
  }

  static Secret inVariable(Setting<String> setting, String name) {
    String origin = "the environment variable that " + setting + " names";
    return new Secret(origin, () -> Environment.read(name, origin), () -> true, new byte[0]);
  }

  /** Returns the bytes as they are now. The caller wipes them. */
  public byte[] read() {
    return reader.get();
  }

  /** False for a pipe, where a second read could block for ever. */
  public boolean canBeReadAgain() {
    return canBeReadAgain.getAsBoolean();
  }

  /** Wipes what this object itself holds, after which it must not be read. */
  public void wipe() {
    Arrays.fill(held, (byte) 0);
  }

  /** A phrase that names the origin, such as "the file that shield.key.file names". */
  @Override
  public String toString() {
    return origin;
  }

  private static byte[] readFile(String origin, Path file) {
    try {
      return SmallFiles.read(file, MAX_FILE_BYTES);
    } catch (IOException e) {
      // Only the part of the path that exists is known not to be a secret.
      Path known = file.toAbsolutePath();
      boolean exists = Files.exists(known);
      while (!Files.exists(known) && known.getParent() != null) {
        known = known.getParent();
      }
      throw new ShieldException(
          Reason.SETTINGS,
          "Cannot read %s (%s%s): %s"
              .formatted(
                  origin, exists ? "" : "looked under ", Printable.of(known), IoErrors.cause(e)));
    }
  }
}
