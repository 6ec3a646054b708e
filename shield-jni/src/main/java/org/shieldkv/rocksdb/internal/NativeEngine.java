package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.rocksdb.DBOptions;
import org.rocksdb.Env;
import org.rocksdb.Options;
import org.rocksdb.RocksObject;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keys.ConfiguredKeySource;

/**
 * The handle of {@code jni/native_engine.cc}, which no order of calls can use after it is freed.
 */
public final class NativeEngine {
  private long handle;

  /** The native library must be loaded. */
  public NativeEngine(ShieldSettings settings, ConfiguredKeySource keys) {
    handle =
        open(
            new KeyBridge(keys, settings.store()),
            keys.cachesOnDisk(),
            settings.store().getBytes(UTF_8),
            settings.cipher() == Cipher.CHACHA20_POLY1305,
            settings.readsPlaintext(),
            settings.salvage(),
            settings.maxKeyAge().map(Duration::toSeconds).orElse(0L),
            settings.mapsWal(),
            settings.walBufferBytes(),
            settings.walBufferTime().toMillis(),
            settings.encryptThreads(),
            settings.encryptBatchBytes());
  }

  public synchronized void requireOpen() {
    if (handle == 0) {
      throw new ShieldException(Reason.CLOSED, "This ShieldEnv is closed; open another");
    }
  }

  /** Any use of closed options would crash the JVM. */
  public static void requireOpen(RocksObject options) {
    if (!options.isOwningHandle()) {
      throw new ShieldException(Reason.CLOSED, "These RocksDB options are closed; make new ones");
    }
  }

  /** The bytes that were encrypted, or else those that were decrypted. */
  public synchronized long traffic(boolean encrypted) {
    requireOpen();
    return traffic(handle, encrypted);
  }

  /** An Env over a new encrypting file system. */
  public synchronized Env newEnv() {
    requireOpen();
    return newEnv(handle);
  }

  /** Throws if the options cannot be honoured. */
  public void check(Options options) {
    check(options, true);
  }

  public void check(DBOptions options) {
    check(options, false);
  }

  private synchronized void check(RocksObject options, boolean withFamilyOptions) {
    requireOpen();
    requireOpen(options);
    byte[] refusal = refusal(handle, options.getNativeHandle(), withFamilyOptions);
    if (refusal != null) {
      throw new ShieldException(Reason.UNSUPPORTED, new String(refusal, UTF_8));
    }
  }

  /** Returns whether this call closed it. */
  public synchronized boolean close() {
    if (handle == 0) {
      return false;
    }
    close(handle);
    handle = 0;
    return true;
  }

  private static native void close(long handle);

  /** The address of the default Env of the RocksDB that the native library is bound to. */
  static native long defaultEnv();

  private static native long open(
      KeyBridge keys,
      boolean tracksFiles,
      byte[] store,
      boolean chacha,
      boolean readPlaintext,
      boolean salvage,
      long maxKeyAgeSeconds,
      boolean mapWals,
      int walBufferBytes,
      long walBufferMillis,
      int threads,
      int batchBytes);

  private static native long traffic(long handle, boolean encrypted);

  private static native Env newEnv(long handle);

  private static native byte @Nullable [] refusal(
      long handle, long options, boolean withFamilyOptions);
}
