package org.shieldkv.rocksdb;

import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.rocksdb.internal.engine.NativeEngine;

/** What one {@link ShieldEnv} has done since it was opened. Later releases may add figures. */
public final class ShieldStatistics {
  private final long bytesEncrypted;
  private final long bytesDecrypted;
  private final long keysIssued;
  private final long keysResolved;
  private final long keyCacheHits;
  private final long authenticationFailures;
  private final long tableCacheHits;
  private final long compactionsOffloaded;
  private final long compactionsKeptLocal;
  private final long offloadFailures;

  ShieldStatistics(NativeEngine engine, ConfiguredKeySource keys) {
    long[] counters = engine.counters();
    bytesEncrypted = counters[0];
    bytesDecrypted = counters[1];
    tableCacheHits = counters[2];
    authenticationFailures = counters[3];
    keysIssued = keys.issued();
    keysResolved = keys.resolved();
    keyCacheHits = keys.cacheHits();
    compactionsOffloaded = engine.offloading().offloaded();
    compactionsKeptLocal = engine.offloading().keptLocal();
    offloadFailures = engine.offloading().failedAttempts();
  }

  /** The bytes that RocksDB has written. */
  public long bytesEncrypted() {
    return bytesEncrypted;
  }

  /** The bytes that RocksDB has read from encrypted files. Hits in its block cache do not count. */
  public long bytesDecrypted() {
    return bytesDecrypted;
  }

  /** One for each file that was created. */
  public long keysIssued() {
    return keysIssued;
  }

  /** One for each time that a file was opened. */
  public long keysResolved() {
    return keysResolved;
  }

  /** Those of {@link #keysResolved} that did not have to be asked of a key service or a KMS. */
  public long keyCacheHits() {
    return keyCacheHits;
  }

  /** How often a file was found damaged or altered, by any {@link ShieldEnv} of this process. */
  public long authenticationFailures() {
    return authenticationFailures;
  }

  /** The reads of remote tables that {@code shield.storage.cache.dir} has served. */
  public long tableCacheHits() {
    return tableCacheHits;
  }

  /** The compactions whose tables a worker wrote. Each subcompaction counts. */
  public long compactionsOffloaded() {
    return compactionsOffloaded;
  }

  /** The compactions that ran here although offloading is set. */
  public long compactionsKeptLocal() {
    return compactionsKeptLocal;
  }

  /** The attempts to offload one that failed or timed out. */
  public long offloadFailures() {
    return offloadFailures;
  }

  @Override
  public String toString() {
    return "ShieldStatistics[encrypted=%s, decrypted=%s, keysIssued=%s, keysResolved=%s, keyCacheHits=%s, authenticationFailures=%s, tableCacheHits=%s, offloaded=%s, keptLocal=%s, offloadFailures=%s]"
        .formatted(
            bytesEncrypted,
            bytesDecrypted,
            keysIssued,
            keysResolved,
            keyCacheHits,
            authenticationFailures,
            tableCacheHits,
            compactionsOffloaded,
            compactionsKeptLocal,
            offloadFailures);
  }
}
