package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.shieldkv.internal.text.Printable;

/**
 * Takes the logs of a server that HBase has given up on from their writer, which may only be
 * paused. Before 2.6.2, HBase does so only on {@code hdfs://}, and says nothing elsewhere.
 */
public final class Fencing {
  /** A master renames a region server's folder to the first, and an old master's to the second. */
  private static final Pattern GIVEN_UP = Pattern.compile(".*/WALs/[^/]+-(splitting|dead)/[^/]+");

  /** HBase's own default. */
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  /** Asking again restarts a recovery, which needs a minute to give up on a dead DataNode. */
  private static final Duration ASK_AGAIN = Duration.ofSeconds(64);

  private static final int POLL_MILLIS = 100;

  private Fencing() {}

  public static boolean isGivenUp(Path file) {
    return GIVEN_UP.matcher(file.toUri().getPath()).matches();
  }

  /** If {@code file} is such a log, it can no longer grow when this returns. */
  public static void fence(FileSystem storage, Path file) throws IOException {
    if (!isGivenUp(file) || !(storage instanceof LeaseRecoverable leases)) {
      return;
    }
    long start = System.nanoTime();
    Duration nextRequest = Duration.ZERO;
    while (!leases.isFileClosed(file)) {
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      if (waited.compareTo(PATIENCE) > 0) {
        throw new IOException(
            Printable.of(file) + " could not be taken from its writer; check HDFS's DataNodes");
      }
      if (waited.compareTo(nextRequest) >= 0) {
        if (leases.recoverLease(file)) {
          return;
        }
        nextRequest = waited.plus(ASK_AGAIN);
      }
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("Interrupted while fencing " + Printable.of(file));
      }
    }
  }
}
