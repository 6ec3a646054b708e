package org.shieldkv.internal.settings;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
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
public abstract class Secret {
  static final int MAX_FILE_BYTES = 16 * 1024;

  private final String origin;

  private Secret(String origin) {
    this.origin = origin;
  }

  /** Takes ownership of {@code bytes}. */
  public static Secret inCode(String origin, byte[] bytes) {
    return new Secret(origin) {
      @Override
      public byte[] read() {
        return bytes.clone();
      }

      @Override
      public void wipe() {
        Arrays.fill(bytes, (byte) 0);
      }
    };
  }

  public static Secret inFile(String origin, Path file) {
    return new Secret(origin) {
      @Override
      public byte[] read() {
        return readFile(origin, file);
      }

      @Override
      public boolean canBeReadAgain() {
        return Files.isRegularFile(file) || !Files.exists(file);
      }
    };
  }

  static Secret inVariable(Setting<String> setting, String name) {
    return new Secret("the environment variable that " + setting + " names") {
      @Override
      public byte[] read() {
        return Environment.read(name, toString());
      }
    };
  }

  /** Returns the bytes as they are now. The caller wipes them. */
  public abstract byte[] read();

  /** False for a pipe, where a second read could block for ever. */
  public boolean canBeReadAgain() {
    return true;
  }

  /** Wipes what this object itself holds, after which it must not be read. */
  public void wipe() {}

  /** A phrase that names the origin, such as "the file that shield.key.file names". */
  @Override
  public final String toString() {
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
