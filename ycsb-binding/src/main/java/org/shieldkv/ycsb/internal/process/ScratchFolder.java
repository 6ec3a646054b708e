package org.shieldkv.ycsb.internal.process;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;

/** A new folder for its owner only, which is removed on closing, and also on Ctrl-C. */
public final class ScratchFolder implements AutoCloseable {
  private static final int REMOVAL_ATTEMPTS = 5;
  private static final int SECRET_BYTES = 32;

  private final Path path;
  private boolean finished;

  /** Creates a folder with a fresh name in {@code parent}, which must exist. */
  public ScratchFolder(Path parent, String prefix) {
    try {
      this.path = Files.createTempDirectory(parent, prefix).toAbsolutePath();
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO,
          "No folder can be made in %s: %s; name another"
              .formatted(Printable.of(parent), IoErrors.cause(e)),
          e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::closeAtExit));
  }

  public Path path() {
    return path;
  }

  /** Writes 256 random bits in hexadecimal, as a key or a passphrase, for the owner only. */
  public Path newSecret(String name) throws IOException {
    Path file = Files.createFile(path.resolve(name), PrivateFiles.OWNER_ONLY);
    return Files.writeString(file, HexFormat.of().formatHex(Entropy.bytes(SECRET_BYTES)) + "\n");
  }

  /** Leaves the folder in place for good. */
  public synchronized void keep() {
    finished = true;
  }

  /** Removes something inside this folder, with all that it holds. Links are not followed. */
  public void remove(Path inside) throws IOException {
    if (!inside.normalize().startsWith(path.normalize())) {
      throw new IllegalArgumentException(inside + " is not in the scratch folder");
    }
    MoreFiles.deleteRecursively(inside, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  @Override
  public synchronized void close() throws IOException {
    if (!finished) {
      remove(path);
      finished = true;
    }
  }

  /** Other threads still run while the JVM shuts down, and may add or remove files. */
  private void closeAtExit() {
    JobProcess.stopAll();
    for (int attempt = 1; ; attempt++) {
      try {
        close();
        return;
      } catch (IOException e) {
        if (attempt == REMOVAL_ATTEMPTS) {
          System.err.println(Printable.of(path) + " could not be removed; remove it by hand");
          return;
        }
      }
    }
  }
}
