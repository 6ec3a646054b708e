package org.shieldkv.rocksdb.internal;

/** The calls of {@code jni/native_engine.cc} that need no engine object. */
public final class EngineHandles {
  private EngineHandles() {}

  /** The address of the default Env of the RocksDB that the native library is bound to. */
  static native long defaultEnv();

  /** Ends one share of an engine. */
  public static native void free(long handle);
}
