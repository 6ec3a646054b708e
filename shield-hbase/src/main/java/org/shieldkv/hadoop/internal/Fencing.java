package org.shieldkv.hadoop.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.shieldkv.hadoop.internal.pins.Zone;
import org.shieldkv.internal.text.Printable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the logs of a server that HBase has given up on from their writer, which may only be
 * paused. Before 2.6.2, HBase does so only on {@code hdfs://}, and says nothing elsewhere.
 */
public final class Fencing {
  private static final Logger LOG = LoggerFactory.getLogger(Fencing.class);

  /** HBase's own default. */
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  /** Enough for a healthy DataNode, which gets the order with its next heartbeat. */
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(4);

  /** Asking again restarts a recovery, which needs a minute to give up on a dead DataNode. */
  private static final Duration LATER_PAUSE = Duration.ofSeconds(64);

  private static final int POLL_MILLIS = 200;

  private Fencing() {}

  /** If {@code file} is such a log, it can no longer grow when this returns. */
  public static void fence(FileSystem storage, Path file) throws IOException {
    if (!Zone.isGivenUp(file) || !(storage instanceof LeaseRecoverable leases)) {
      return;
    }
    try {
      awaitClosed(leases, file);
    } catch (FileNotFoundException noFile) {
      // What a missing file or a folder means is up to the caller's own operation.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while fencing " + Printable.of(file));
    }
  }

  private static void awaitClosed(LeaseRecoverable leases, Path file)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    Duration nextRequest = Duration.ZERO;
    int requests = 0;
    while (!leases.isFileClosed(file)) {
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      if (waited.compareTo(PATIENCE) > 0) {
        // With hbase.hlog.split.skip.errors, any other exception has the log set aside as corrupt.
        throw new InterruptedIOException(
            Printable.of(file) + " could not be taken from its writer; check HDFS's DataNodes");
      }
      if (waited.compareTo(nextRequest) >= 0) {
        if (requestRecovery(leases, file)) {
          return;
        }
        nextRequest = waited.plus(requests == 0 ? FIRST_PAUSE : LATER_PAUSE.multipliedBy(requests));
        requests++;
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  /** A NameNode refuses for a while in safe mode, and until it has heard of the last block. */
  private static boolean requestRecovery(LeaseRecoverable leases, Path file) throws IOException {
    LOG.info("Taking {} from its writer", Printable.of(file));
    try {
      return leases.recoverLease(file);
    } catch (FileNotFoundException | AccessControlException e) {
      throw e;
    } catch (IOException e) {
      LOG.warn("{} cannot be taken from its writer yet", Printable.of(file), e);
      return false;
    }
  }
}
