package org.shieldkv.internal.anchor;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.shieldkv.internal.files.PrivateFiles;

/** Gives one thread of one process at a time a small file, whose writes are durable at once. */
final class LockedFile {
  /** What is done with the file. */
  interface Use<T> {
    T with(RandomAccessFile file) throws IOException;
  }

  private LockedFile() {}

  /**
   * Empty if there is no such file. The user may delete it.
   *
   * @param path spelt as everyone in this process spells it
   * @param writes false for a lock that other processes' readers share
   */
  static <T> Optional<T> use(Path path, boolean writes, Duration patience, Use<T> use)
      throws IOException {
    long deadline = System.nanoTime() + patience.toNanos();
    // Closing any descriptor drops the process's lock. This monitor spans class loaders.
    synchronized (path.toString().intern()) {
      for (Optional<Object> key = keyOf(path); key.isPresent(); key = keyOf(path)) {
        // Unlike a channel's, its reads and writes survive an interrupt.
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), writes ? "rwd" : "r")) {
          if (file.getChannel().tryLock(0, Long.MAX_VALUE, !writes) != null
              && keyOf(path).equals(key)) {
            return Optional.of(use.with(file));
          }
        } catch (FileNotFoundException e) {
          if (keyOf(path).equals(key)) {
            throw e;
          }
        }
        if (System.nanoTime() - deadline > 0) {
          throw new IOException(path + " stays locked by another process");
        }
        LockSupport.parkNanos(100_000);
      }
      return Optional.empty();
    }
  }

  /** Does nothing if the file exists. */
  static void createEmpty(Path path) throws IOException {
    synchronized (path.toString().intern()) {
      try {
        Files.createFile(path, PrivateFiles.OWNER_ONLY);
      } catch (FileAlreadyExistsException e) {
        // A rival was first.
      }
    }
  }

  private static Optional<Object> keyOf(Path path) throws IOException {
    try {
      Object key = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
      return Optional.of(Objects.requireNonNullElse(key, path));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }
}
