package org.shieldkv.server.internal.store.backend;

import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;

/** A write that failed may still have happened, so it fails every later call. Thread-safe. */
public final class WriteFailure {
  private volatile @Nullable ShieldException first;

  public void run(Runnable write) {
    requireNone();
    try {
      write.run();
    } catch (ShieldException e) {
      first = e;
      throw e;
    }
  }

  public void requireNone() {
    ShieldException earlier = first;
    if (earlier != null) {
      throw new ShieldException(earlier.reason(), String.valueOf(earlier.getMessage()));
    }
  }
}
