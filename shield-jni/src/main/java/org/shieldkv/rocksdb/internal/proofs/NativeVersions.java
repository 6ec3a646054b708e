package org.shieldkv.rocksdb.internal.proofs;

/** The calls of {@code jni/native_versions.cc}. Each handle must be open for as long as it runs. */
final class NativeVersions {
  private NativeVersions() {}

  static native void prepare(long options);

  /** Unsynced. {@code edits} has each key and then its value, which is null for a delete. */
  static native void write(long database, long time, byte[][] edits);

  static native void forgetBefore(long database, long time);

  static native void skipTablesUpTo(long readOptions, long time);
}
