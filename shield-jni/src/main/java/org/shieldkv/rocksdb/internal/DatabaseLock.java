package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;

/**
 * RocksDB's own lock on a database, which keeps writers out while files are worked on.
 *
 * <p>Java's file locks will not do: closing any descriptor of {@code LOCK} drops the lock of a
 * database that this process has open. For the same reason nothing else may open that file.
 */
public final class DatabaseLock implements AutoCloseable {
  private long handle;

  private DatabaseLock(long handle) {
    this.handle = handle;
  }

  /** Empty if the database is open for writing, here or elsewhere. Needs the native library. */
  public static Optional<DatabaseLock> tryAcquire(Path database) throws IOException {
    Path file = database.resolve("LOCK");
    // RocksDB knows this process's locks by their spelling, which may differ from ours.
    if (isOpenInThisProcess(file)) {
      return Optional.empty();
    }
    long[] handle = new long[1];
    byte[] failure = lock(file.toString().getBytes(UTF_8), handle);
    if (failure == null) {
      return Optional.of(new DatabaseLock(handle[0]));
    }
    String message = new String(failure, UTF_8);
    if (message.contains("While lock file") || message.contains("lock hold by current process")) {
      return Optional.empty();
    }
    throw new ShieldException(Reason.IO, "The database cannot be locked: " + Printable.of(message));
  }

  private static boolean isOpenInThisProcess(Path file) throws IOException {
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors) {
        if (isSameFile(descriptor, file)) {
          return true;
        }
      }
    }
    return false;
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
    if (handle != 0) {
      unlock(handle);
      handle = 0;
    }
  }

  private static native byte @Nullable [] lock(byte[] path, long[] handle);

  private static native void unlock(long handle);
}
