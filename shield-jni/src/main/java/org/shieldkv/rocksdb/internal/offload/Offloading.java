package org.shieldkv.rocksdb.internal.offload;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.shieldkv.ShieldSettings;
import org.slf4j.LoggerFactory;

/** What the offloaders of one {@code ShieldEnv} share. Thread-safe. */
public final class Offloading {
  final ShieldSettings settings;
  final AtomicLong offloaded = new AtomicLong();
  final AtomicLong keptLocal = new AtomicLong();
  final AtomicLong failedAttempts = new AtomicLong();

  private final OpenDatabases databases = new OpenDatabases();
  private final Set<String> loggedObstacles = ConcurrentHashMap.newKeySet();

  public Offloading(ShieldSettings settings) {
    this.settings = settings;
  }

  public OpenDatabases databases() {
    return databases;
  }

  public long offloaded() {
    return offloaded.get();
  }

  public long keptLocal() {
    return keptLocal.get();
  }

  public long failedAttempts() {
    return failedAttempts.get();
  }

  /** {@code obstacle} is one of a few fixed texts, and is logged once. */
  void logObstacle(String obstacle) {
    if (loggedObstacles.add(obstacle)) {
      LoggerFactory.getLogger(Offloading.class)
          .info("Some compactions stay local, because of {}", obstacle);
    }
  }
}
