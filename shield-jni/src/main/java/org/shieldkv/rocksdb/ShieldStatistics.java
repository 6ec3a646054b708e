package org.shieldkv.rocksdb;

/** What one {@link ShieldEnv} has done since it was opened. Later releases may add figures. */
public final class ShieldStatistics {
  private final long bytesEncrypted;
  private final long bytesDecrypted;

  ShieldStatistics(long bytesEncrypted, long bytesDecrypted) {
    this.bytesEncrypted = bytesEncrypted;
    this.bytesDecrypted = bytesDecrypted;
  }

  /** The bytes that RocksDB has written. */
  public long bytesEncrypted() {
    return bytesEncrypted;
  }

  /** The bytes that RocksDB has read from encrypted files. Hits in its block cache do not count. */
  public long bytesDecrypted() {
    return bytesDecrypted;
  }

  @Override
  public String toString() {
    return "ShieldStatistics[encrypted=" + bytesEncrypted + ", decrypted=" + bytesDecrypted + "]";
  }
}
