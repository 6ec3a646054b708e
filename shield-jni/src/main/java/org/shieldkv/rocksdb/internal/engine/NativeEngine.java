package org.shieldkv.rocksdb.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.DBOptions;
import org.rocksdb.Env;
import org.rocksdb.Options;
import org.rocksdb.RocksObject;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.rocksdb.internal.AnchorBridge;
import org.shieldkv.rocksdb.internal.EngineHandles;
import org.shieldkv.rocksdb.internal.LazyStorage;
import org.shieldkv.rocksdb.internal.NativeFolder;
import org.shieldkv.rocksdb.internal.NativeJobs;
import org.shieldkv.rocksdb.internal.NativeLibrary;
import org.shieldkv.rocksdb.internal.offload.Offloader;
import org.shieldkv.rocksdb.internal.offload.Offloading;

/**
 * The handle of {@code jni/native_engine.cc}, which no order of calls can use after it is freed.
 */
public final class NativeEngine {

  private final Offloading offloading;
  private final Map<Optional<String>, Env> envs = new HashMap<>();
  private @Nullable Env backupEnv;

  /** It outlasts {@link #close} for as long as a database is open. */
  private long handle;

  private boolean closed;

  /** One without keys, which does not encrypt. */
  public NativeEngine(ShieldSettings settings, LazyStorage storage) {
    this(settings, null, storage, Optional.empty(), false);
  }

  /**
   * The native library must be loaded.
   *
   * @param inspects whether it only looks at folders, and so reads plaintext and salvages nothing
   */
  public NativeEngine(
      ShieldSettings settings,
      @Nullable ConfiguredKeySource keys,
      LazyStorage storage,
      Optional<Anchor> anchor,
      boolean inspects) {
    offloading = new Offloading(settings);
    handle =
        open(
            new EngineConfig(
                keys == null ? null : EngineConfig.Encryption.of(settings, keys, inspects),
                EngineConfig.Placement.of(settings, storage),
                anchor.map(one -> new AnchorBridge(one, settings.store())).orElse(null),
                anchor.isPresent() ? AnchorConfig.of(settings).window().toMillis() : 0,
                storage,
                offloading.databases()));
  }

  public synchronized void requireOpen() {
    require(!closed);
  }

  private static void require(boolean open) {
    if (!open) {
      throw new ShieldException(Reason.CLOSED, "This ShieldEnv is closed; open another");
    }
  }

  /** Any use of closed options would crash the JVM. */
  public static void requireOpen(RocksObject options) {
    if (!options.isOwningHandle()) {
      throw new ShieldException(Reason.CLOSED, "These RocksDB options are closed; make new ones");
    }
  }

  /**
   * A subclass, such as that of Kafka Streams, may pass {@code setEnv} on to other options, and
   * still be used itself to list column families.
   */
  public static Options install(Options options, Env env) {
    requireOpen(options);
    setEnv(options.getNativeHandle(), true, env.getNativeHandle());
    return options.setEnv(env);
  }

  /** RocksJava's {@code setEnv} alone is refused on options that have one of our Envs already. */
  public static DBOptions install(DBOptions options, Env env) {
    requireOpen(options);
    setEnv(options.getNativeHandle(), false, env.getNativeHandle());
    return options.setEnv(env);
  }

  private static native void setEnv(long options, boolean withFamilyOptions, long env);

  /** Bytes encrypted, bytes decrypted, hits in the table cache, and reports of damage. */
  public synchronized long[] counters() {
    requireOpen();
    return counters(handle);
  }

  private static native long[] counters(long handle);

  public Offloading offloading() {
    return offloading;
  }

  /**
   * The Env for one name. A stub of it stays for the life of the process.
   *
   * @param anchorName that of the record of its databases; an empty one stands for each database's
   *     path, and without one an anchored database is refused
   */
  public synchronized Env env(Optional<String> anchorName) {
    requireOpen();
    return envs.computeIfAbsent(
        anchorName,
        first -> newEnv(handle, anchorName.map(name -> name.getBytes(UTF_8)).orElse(null)));
  }

  private static native Env newEnv(long handle, byte @Nullable [] name);

  /**
   * A database or a backup folder.
   *
   * @param folders its own, that of its logs or an empty one, and any more for its tables
   */
  public synchronized NativeFolder folderOf(String anchorName, List<byte[]> folders) {
    requireOpen();
    return new NativeFolder(
        share(handle),
        Stream.concat(Stream.of(anchorName.getBytes(UTF_8)), folders.stream())
            .toArray(byte[][]::new));
  }

  /** As RocksJava spells a path: in modified UTF-8. */
  public static byte[] pathBytes(String path) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new DataOutputStream(bytes).writeUTF(path);
    } catch (IOException e) {
      throw new ShieldException(Reason.ARGUMENT, "A path is longer than any file system allows", e);
    }
    return Arrays.copyOfRange(bytes.toByteArray(), Short.BYTES, bytes.size());
  }

  /** One that keeps all kinds of file together. */
  public synchronized Env backupEnv() {
    requireOpen();
    if (backupEnv == null) {
      backupEnv = newBackupEnv(handle);
    }
    return backupEnv;
  }

  private static native Env newBackupEnv(long handle);

  /** {@code options} are {@link Options} or {@link DBOptions}. */
  public synchronized void offload(RocksObject options, Offloader.Service service) {
    requireOpen();
    NativeLibrary.requireNewest("Offloading");
    requireOpen(options);
    offload(
        handle,
        options.getNativeHandle(),
        options instanceof Options,
        new Offloader(this::jobs, offloading, service));
  }

  private static native void offload(
      long handle, long options, boolean withFamilyOptions, Offloader offloader);

  /** They work for as long as a database is open. */
  public synchronized NativeJobs jobs() {
    require(handle != 0);
    NativeLibrary.requireNewest("Offloading");
    return new NativeJobs(share(handle));
  }

  /** Throws if these {@link Options} or {@link DBOptions} cannot be honoured. */
  public synchronized void check(RocksObject options) {
    requireOpen();
    requireOpen(options);
    // A subclass may keep the family options elsewhere. RocksDB shows us the real ones when it
    // opens for writing.
    boolean withFamilyOptions = options.getClass() == Options.class;
    byte[] refusal = refusal(handle, options.getNativeHandle(), withFamilyOptions);
    if (refusal != null) {
      throw new ShieldException(Reason.UNSUPPORTED, new String(refusal, UTF_8));
    }
  }

  /**
   * Returns whether this call closed it. If so, {@code onEnd} runs once no database is open: now,
   * or on the thread that closes the last.
   */
  public boolean close(Runnable onEnd) {
    long own;
    synchronized (this) {
      if (closed) {
        return false;
      }
      closed = true;
      own = handle;
    }
    close(
        own,
        () -> {
          synchronized (this) {
            EngineHandles.free(own);
            handle = 0;
          }
          onEnd.run();
        });
    return true;
  }

  private static native void close(long handle, Runnable onEnd);

  private static native long open(EngineConfig config);

  private static native long share(long handle);

  private static native byte @Nullable [] refusal(
      long handle, long options, boolean withFamilyOptions);
}
