package org.shieldkv.rocksdb;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.rocksdb.internal.MetricsMXBean;
import org.slf4j.LoggerFactory;

/** The figures of one {@link ShieldEnv} in the platform's MBean server, until it is closed. */
final class JmxMetrics implements MetricsMXBean, AutoCloseable {
  private final Supplier<ShieldStatistics> statistics;
  private final ConfiguredKeySource keys;
  private final ObjectName name;

  JmxMetrics(String store, Supplier<ShieldStatistics> statistics, ConfiguredKeySource keys) {
    this.statistics = statistics;
    this.keys = keys;
    this.name = register(store);
  }

  /** Under the lowest number that is free, so that a dashboard finds it again after a reopen. */
  private ObjectName register(String store) {
    for (int number = 1; ; number++) {
      try {
        ObjectName free =
            new ObjectName(
                "org.shieldkv:type=ShieldEnv,store=%s,number=%s"
                    .formatted(ObjectName.quote(store), number));
        ManagementFactory.getPlatformMBeanServer().registerMBean(this, free);
        return free;
      } catch (InstanceAlreadyExistsException taken) {
        // Another ShieldEnv has it.
      } catch (JMException e) {
        throw new ShieldException(Reason.SETTINGS, "JMX refuses the metrics; remove shield.jmx", e);
      }
    }
  }

  @Override
  public long getBytesEncrypted() {
    return statistics.get().bytesEncrypted();
  }

  @Override
  public long getBytesDecrypted() {
    return statistics.get().bytesDecrypted();
  }

  @Override
  public long getKeysIssued() {
    return statistics.get().keysIssued();
  }

  @Override
  public long getKeysResolved() {
    return statistics.get().keysResolved();
  }

  @Override
  public long getKeyCacheHits() {
    return statistics.get().keyCacheHits();
  }

  @Override
  public long getTableCacheHits() {
    return statistics.get().tableCacheHits();
  }

  @Override
  public long getAuthenticationFailures() {
    return statistics.get().authenticationFailures();
  }

  @Override
  public long getMasterKeyAgeSeconds() {
    return keys.masterCreated()
        .map(created -> Math.max(0, Duration.between(created, Instant.now()).toSeconds()))
        .orElse(-1L);
  }

  @Override
  public long getCompactionsOffloaded() {
    return statistics.get().compactionsOffloaded();
  }

  @Override
  public long getCompactionsKeptLocal() {
    return statistics.get().compactionsKeptLocal();
  }

  @Override
  public long getOffloadFailures() {
    return statistics.get().offloadFailures();
  }

  @Override
  public void close() {
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    } catch (JMException e) {
      LoggerFactory.getLogger(JmxMetrics.class).debug("Something else has removed {}", name, e);
    }
  }
}
