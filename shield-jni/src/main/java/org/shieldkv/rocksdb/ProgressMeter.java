package org.shieldkv.rocksdb;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.shieldkv.rocksdb.internal.folder.DatabaseFile;

/** Turns positions in each of a list of files into progress through all of them. */
final class ProgressMeter {
  private final Progress progress;
  private final Map<Path, Long> sizes = new HashMap<>();
  private long total;
  private long done;

  ProgressMeter(List<DatabaseFile> members, Progress progress) {
    this.progress = progress;
    for (DatabaseFile member : members) {
      // Zero for a file that is gone, or whose failure is reported when it is read.
      long size = member.path().toFile().length();
      sizes.put(member.path(), size);
      total += size;
    }
  }

  /** Starts on a file, and returns what to tell the position in it. */
  LongConsumer start(DatabaseFile member) {
    long before = done;
    long size = sizeOf(member);
    done += size;
    LongConsumer observer =
        position -> progress.update(member.path(), before + Math.min(position, size), total);
    observer.accept(0);
    return observer;
  }

  void finish(DatabaseFile member) {
    progress.update(member.path(), done, total);
  }

  long sizeOf(DatabaseFile member) {
    return sizes.getOrDefault(member.path(), 0L);
  }
}
