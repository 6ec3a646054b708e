package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.security.PrivilegedAction;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keysource.ConfiguredKeySource;

/**
 * One key source for all file systems of a process that have the same settings. HBase makes a file
 * system for each bulk load, and a keyring takes a second to unlock. Thread-safe.
 */
public final class SharedKeys {
  /** Guards itself and each one's {@link #users}. */
  private static final Map<Object, SharedKeys> IN_USE = new HashMap<>();

  private final Object identity;
  private final ShieldSettings settings;
  private int users;
  private @Nullable ConfiguredKeySource source;
  private boolean closed;

  private SharedKeys(Object identity, ShieldSettings settings) {
    this.identity = identity;
    this.settings = settings;
  }

  /** {@code identity} is equal for equal settings. The caller must {@link #release} it, once. */
  public static SharedKeys retain(Object identity, ShieldSettings settings) {
    FailureMetrics.publish();
    synchronized (IN_USE) {
      SharedKeys keys = IN_USE.computeIfAbsent(identity, any -> new SharedKeys(any, settings));
      keys.users++;
      return keys;
    }
  }

  /**
   * Opens it on first use, since listing needs no key. It opens as the process's own user: the
   * client of a bulk load, as whom a region server acts, has no rights at a KMS.
   */
  public synchronized ConfiguredKeySource get() throws IOException {
    if (closed) {
      throw new IOException("The file system is closed");
    }
    if (source == null) {
      source =
          UserGroupInformation.getLoginUser()
              .doAs(
                  (PrivilegedAction<ConfiguredKeySource>)
                      () -> ConfiguredKeySource.open(settings, KeyOutages.IN_SERVERS));
    }
    return source;
  }

  void release() {
    synchronized (IN_USE) {
      if (--users > 0) {
        return;
      }
      IN_USE.remove(identity);
      // Under the lock, so that a successor finds the key cache's folder free.
      close();
    }
  }

  private synchronized void close() {
    closed = true;
    if (source != null) {
      source.close();
    }
  }
}
