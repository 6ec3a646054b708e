package org.shieldkv.bench.internal.trial;

import com.google.common.primitives.Longs;
import java.nio.file.Path;
import java.time.Duration;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.FolderAnchor;
import org.shieldkv.internal.anchor.Slot;

/**
 * TwinStore's software baseline: a durable counter that moves once for each write. It is kept as a
 * directory anchor keeps a record, so that only the group commit differs from the strict mode.
 */
final class WriteCounter {
  private static final Slot SLOT = new Slot("bench", "counter");

  private final Anchor anchor;
  private long count;

  WriteCounter(Path folder) {
    anchor = FolderAnchor.open(folder, Duration.ofSeconds(10));
  }

  synchronized void increment() throws WrongResultException {
    if (!anchor.replace(SLOT, bytesOf(count), bytesOf(++count))) {
      throw new WrongResultException("the counter has lost its count");
    }
  }

  private static byte[] bytesOf(long count) {
    return count == 0 ? new byte[0] : Longs.toByteArray(count);
  }
}
