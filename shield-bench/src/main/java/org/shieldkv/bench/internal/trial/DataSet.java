package org.shieldkv.bench.internal.trial;

/** The database that a workload starts from. */
public enum DataSet {
  NONE,
  /** Consecutive keys, fully compacted. */
  RECORDS,
  /** The same records, cut into {@link Sizes#files} tables. */
  SMALL_FILES,
  /** What YCSB's load phase inserts, fully compacted. */
  YCSB
}
