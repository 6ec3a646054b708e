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
  private final KeyFolder shelf;
  private final CacheErrors mishaps;

  SpareKeyFiles(KeyFolder shelf, CacheErrors mishaps) {
    this.shelf = shelf;
    this.mishaps = mishaps;
  }

  /** The keys stay the caller's to close, and must be given to no file. */
  public void addAll(List<ReceivedKey> keys) {
    try {
      for (ReceivedKey key : keys) {
        shelf.write(key, false);
      }
    } catch (IOException e) {
      mishaps.note(e);
    }
  }

  /** Returns a key that no other process gets. */
  public Optional<ReceivedKey> take(Predicate<ReceivedKey> usable) {
    try {
      for (KeyFolder.Entry entry : shelf.list()) {
        try (ReceivedKey key = shelf.read(entry.file()).orElse(null)) {
          // Of racing processes, one succeeds in deleting.
          if (key != null && usable.test(key) && Files.deleteIfExists(entry.file())) {
            PrivateFiles.sync(shelf.folder());
            return Optional.of(key.copy());
          }
        }
      }
    } catch (IOException e) {
      mishaps.note(e);
    }
    return Optional.empty();
  }

  public int count(Predicate<ReceivedKey> wanted) {
    return sort(wanted, false);
  }

  /** Removes the other keys. */
  public void retain(Predicate<ReceivedKey> wanted) {
    sort(wanted, true);
  }

  private int sort(Predicate<ReceivedKey> wanted, boolean removesOthers) {
    int count = 0;
    try {
      for (KeyFolder.Entry entry : shelf.list()) {
        try (ReceivedKey key = shelf.read(entry.file()).orElse(null)) {
          if (key != null && wanted.test(key)) {
            count++;
          } else if (removesOthers) {
            Files.deleteIfExists(entry.file());
          }
        }
      }
    } catch (IOException e) {
      mishaps.note(e);
    }
    return count;
  }
}
