package org.shieldkv.rocksdb.internal;

/** The attributes that {@code docs/reference/monitoring.md} lists. Their names must not change. */
public interface MetricsMXBean {
  long getBytesEncrypted();

  long getBytesDecrypted();

  long getKeysIssued();

  long getKeysResolved();

  long getKeyCacheHits();

  long getTableCacheHits();

  long getAuthenticationFailures();

  long getMasterKeyAgeSeconds();

  long getCompactionsOffloaded();

  long getCompactionsKeptLocal();

  long getOffloadFailures();
}
