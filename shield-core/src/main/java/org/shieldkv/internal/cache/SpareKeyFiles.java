package org.shieldkv.internal.cache;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.keys.ReceivedKey;

/** Spare keys on disk, for an outage: even opening a database for writing creates files. */
public final class SpareKeyFiles {
  private final KeyFolder keyFolder;
  private final CacheErrors cacheErrors;

  SpareKeyFiles(KeyFolder keyFolder, CacheErrors cacheErrors) {
    this.keyFolder = keyFolder;
    this.cacheErrors = cacheErrors;
  }

  /** The keys stay the caller's to close, and must be given to no file. */
  public void addAll(List<ReceivedKey> keys) {
    try {
      for (ReceivedKey key : keys) {
        keyFolder.write(key, false);
      }
    } catch (IOException e) {
      cacheErrors.note(e);
    }
  }

  /** Returns a key that no other process gets. */
  public Optional<ReceivedKey> take(Predicate<ReceivedKey> usable) {
    try {
      for (KeyFolder.Entry entry : keyFolder.list()) {
        try (ReceivedKey key = keyFolder.read(entry.file()).orElse(null)) {
          // Of racing processes, one succeeds in deleting.
          if (key != null && usable.test(key) && Files.deleteIfExists(entry.file())) {
            PrivateFiles.sync(keyFolder.folder());
            return Optional.of(key.copy());
          }
        }
      }
    } catch (IOException e) {
      cacheErrors.note(e);
    }
    return Optional.empty();
  }

  public int count(Predicate<ReceivedKey> wanted) {
    int count = 0;
    try {
      for (KeyFolder.Entry entry : keyFolder.list()) {
        count += keyFolder.holds(entry, wanted) ? 1 : 0;
      }
    } catch (IOException e) {
      cacheErrors.note(e);
    }
    return count;
  }

  /** Removes the other keys. */
  public void retain(Predicate<ReceivedKey> wanted) {
    try {
      keyFolder.removeIf(entry -> !keyFolder.holds(entry, wanted));
    } catch (IOException e) {
      cacheErrors.note(e);
    }
  }
}
