package org.shieldkv.bench.internal.trial;

import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.Env;
import org.shieldkv.rocksdb.internal.NativeLibrary;

/**
 * RocksDB's own {@code EncryptedEnv} with AES-CTR, as a contender in benchmarks. It protects
 * nothing, and its library is not in the jar: {@code shield-jni/native baseline} builds it.
 */
public final class CtrBaseline {
  private static boolean loaded;

  private CtrBaseline() {}

  public static synchronized Env env(Path library) {
    if (!loaded) {
      NativeLibrary.loadPlugIn(() -> Files.newInputStream(library), null);
      loaded = true;
    }
    return newEnv();
  }

  private static native Env newEnv();
}
