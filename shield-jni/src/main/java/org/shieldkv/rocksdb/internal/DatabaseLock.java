package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;

/**
 * A lock on a database's {@code LOCK} file, which keeps writers out while files are worked on.
 *
 * <p>Java's file locks will not do: closing any descriptor of {@code LOCK} drops the lock of a
 * database that this process has open. For the same reason nothing else may open that file.
 */
public final class DatabaseLock implements Closeable {
  private static final int NONE = -1;

  private int descriptor;

  private DatabaseLock(int descriptor) {
    this.descriptor = descriptor;
  }

  /** Empty if the database is open for writing, here or elsewhere. Needs the native library. */
  public static Optional<DatabaseLock> tryAcquire(Path database) throws IOException {
    Path file = database.resolve("LOCK");
    // Trying would mean closing a descriptor of the file.
    if (isOpenInThisProcess(file)) {
      return Optional.empty();
    }
    int[] descriptor = {NONE};
    byte[] failure = lock(file.toString().getBytes(UTF_8), descriptor);
    if (failure != null) {
      throw new ShieldException(
          Reason.IO, "The database cannot be locked: " + Printable.of(new String(failure, UTF_8)));
    }
    return descriptor[0] == NONE ? Optional.empty() : Optional.of(new DatabaseLock(descriptor[0]));
  }

  private static boolean isOpenInThisProcess(Path file) throws IOException {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return descriptors.anyMatch(descriptor -> isSameFile(descriptor, file));
    }
  }

  private static boolean isSameFile(Path descriptor, Path file) {
    try {
      return Files.isSameFile(descriptor, file);
    } catch (IOException closedOrMissing) {
      return false;
    }
  }

  @Override
  public synchronized void close() {
    if (descriptor != NONE) {
      unlock(descriptor);
      descriptor = NONE;
    }
  }

  private static native byte @Nullable [] lock(byte[] path, int[] descriptor);

  private static native void unlock(int descriptor);
}
