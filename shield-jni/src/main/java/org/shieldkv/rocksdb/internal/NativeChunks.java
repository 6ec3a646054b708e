package org.shieldkv.rocksdb.internal;

/** OpenSSL's ciphers for the files that Java reads and writes. It keeps nothing between calls. */
final class NativeChunks {
  private NativeChunks() {}

  /** An {@link org.shieldkv.internal.format.ChunkCipher.Accelerator}. */
  static native int run(
      boolean seals,
      boolean gcm,
      byte[] key,
      long first,
      int count,
      int length,
      byte[] content,
      byte[] stored);
}
