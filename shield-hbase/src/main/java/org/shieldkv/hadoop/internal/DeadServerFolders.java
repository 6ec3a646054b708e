package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.io.InterruptedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a master from losing the logs of a dead server. If looking for their folder or renaming it
 * fails, HBase takes it that there are none, and opens the regions without their edits. So those
 * two calls seem to succeed, and the failure is thrown by the listing that follows, which HBase
 * repeats.
 */
public final class DeadServerFolders {
  private static final String CALLER = "org.apache.hadoop.hbase.master.MasterWalManager";
  private static final String METHOD = "getLogDirs";

  /** HBase repeats it at once. */
  private static final int PAUSE_MILLIS = 1000;

  private static final ThreadLocal<@Nullable IOException> POSTPONED = new ThreadLocal<>();

  private DeadServerFolders() {}

  /** Throws {@code failure}, unless HBase would swallow it. */
  public static void throwOrPostpone(IOException failure) throws IOException {
    if (!isBeingLookedFor()) {
      throw failure;
    }
    if (POSTPONED.get() == null) {
      POSTPONED.set(failure);
    }
  }

  /** Whether the calling thread is in HBase's search for such a folder. */
  public static boolean isBeingLookedFor() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getMethodName().equals(METHOD)
                            && frame.getClassName().equals(CALLER)));
  }

  public static void throwIfPostponed() throws IOException {
    IOException failure = POSTPONED.get();
    if (failure == null || isBeingLookedFor()) {
      return;
    }
    POSTPONED.remove();
    try {
      Thread.sleep(PAUSE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(failure.getMessage());
    }
    throw new IOException(failure.getMessage(), failure.getCause());
  }
}
