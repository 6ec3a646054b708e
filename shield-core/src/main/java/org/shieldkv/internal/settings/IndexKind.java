package org.shieldkv.internal.settings;

/** The values of {@code shield.server.index}. */
public enum IndexKind {
  ROCKSDB,
  MVSTORE,
  HBASE,
  /** A B-tree on the trusted volume. */
  TRUSTED
}
