package org.shieldkv.hadoop.internal;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;

/** Refuses an HBase on which {@link Fencing} is not known to hold. */
final class FencingCheck {
  /** The lines whose ways of taking over a server's logs have been read and tested. */
  private static final Pattern KNOWN_VERSIONS = Pattern.compile("2\\.[56]\\.\\d.*");

  private static final String RISK = "so a server that was only paused could lose writes";

  private FencingCheck() {}

  /** Returns {@code mount}, or closes it and throws. */
  static Mount passed(Mount mount) {
    try {
      logFolder(mount.configuration()).ifPresent(logs -> check(mount, logs));
      return mount;
    } catch (RuntimeException e) {
      CheckedExceptions.closeAfter(e, mount);
      throw e;
    }
  }

  private static void check(Mount mount, Path logs) {
    // Tools are refused too: nothing tells them from the servers of a version that is not known.
    String version = HBaseProcess.serverVersion(mount.configuration()).orElse(null);
    if (version != null && !KNOWN_VERSIONS.matcher(version).matches()) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "shield:// is not known to fence the logs of HBase %s, %s; use HBase 2.5 or 2.6"
              .formatted(Printable.of(version), RISK));
    }
    FileSystem storage = mount.storage();
    // A local disk has no leases under stock HBase either, and serves only a single process.
    boolean fences =
        storage instanceof LeaseRecoverable || storage instanceof ConfinedLocalFileSystem;
    if (!fences && holds(mount, logs) && HBaseProcess.isServer()) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          ("The client of %s cannot recover leases, %s; keep HBase's logs on HDFS, and use the"
                  + " HDFS client of Hadoop 3.3.6 or later")
              .formatted(Printable.of(storage.getUri()), RISK));
    }
  }

  /** Empty unless HBase's logs are on {@code shield://}. */
  private static Optional<Path> logFolder(Configuration configuration) {
    String folder = configuration.getTrimmed("hbase.wal.dir", "");
    if (folder.isEmpty()) {
      folder = configuration.getTrimmed("hbase.rootdir", "");
    }
    String location =
        folder.startsWith("/") ? configuration.getTrimmed("fs.defaultFS", "") : folder;
    return Mount.isShield(location) ? Optional.of(new Path(location + "/")) : Optional.empty();
  }

  private static boolean holds(Mount mount, Path folder) {
    String authority = folder.toUri().getAuthority();
    return authority == null
        || authority.equalsIgnoreCase(Objects.toString(mount.uri().getAuthority(), ""));
  }
}
