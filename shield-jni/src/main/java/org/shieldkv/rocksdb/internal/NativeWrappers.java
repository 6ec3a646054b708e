package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/**
 * Puts the wrappers of {@code jni/wrappers.h} over those of RocksJava's native methods that would
 * drop SHIELD's failures, or go around its Env.
 */
final class NativeWrappers {
  private static boolean installed;

  private NativeWrappers() {}

  /** The native library must be loaded. Does nothing after the first success. */
  static synchronized void installOnce() {
    if (installed) {
      return;
    }
    String missing = new String(install(), UTF_8);
    if (!missing.isEmpty()) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "This RocksJava lacks the native method "
              + missing
              + ", so errors could get lost; depend on the stock org.rocksdb:rocksdbjni");
    }
    installed = true;
  }

  /** Returns the first method that RocksJava lacks, or nothing. */
  private static native byte[] install();

  /** For tests: a line for each wrapped method, such as {@code RocksDB.keyExists(JJJ[BII)Z}. */
  static native byte[] table();
}
