package org.shieldkv.bench.internal.trial;

import java.util.Locale;

/** Where the contenders' files are. */
public enum StorageKind {
  LOCAL,
  /** All but the write-ahead logs are on HDFS. */
  HDFS,
  /** Those too, so that each write waits for a DataNode. */
  HDFS_LOGS;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
