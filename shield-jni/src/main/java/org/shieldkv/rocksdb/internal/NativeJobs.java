package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/**
 * The handle of {@code jni/native_jobs.cc}, for one thread. It has its own share of the engine, so
 * that slow work neither delays nor outlives the closing of that. Failures are a {@link
 * ShieldException}.
 */
public final class NativeJobs implements AutoCloseable {
  private final long handle;

  public NativeJobs(long handle) {
    this.handle = handle;
  }

  /** The absolute path, or the URI, of one of RocksDB's files. */
  public String locate(byte[] path) {
    return new String(locate(handle, path), UTF_8);
  }

  private static native byte[] locate(long handle, byte[] path);

  /**
   * Fails unless the file opens with this engine's keys, and has this logical size. It is empty in
   * the unencrypted baseline of benchmarks.
   *
   * @param path RocksDB's name for a job's input, which must be the file that its database pins;
   *     empty for an output
   */
  public Optional<KeyId> keyIdOf(byte[] path, String location, long bytes) {
    return Optional.of(keyIdOf(handle, path, location.getBytes(UTF_8), bytes))
        .filter(id -> id.length > 0)
        .map(KeyId::of);
  }

  private static native byte[] keyIdOf(long handle, byte[] path, byte[] location, long bytes);

  /** Fails unless RocksDB can read the table's footer, properties and index. */
  public void openTable(String location) {
    openTable(handle, location.getBytes(UTF_8));
  }

  private static native void openTable(long handle, byte[] location);

  /** Returns its location. */
  public String createFolder(byte[] database, String job) {
    return new String(createFolder(handle, database, job.getBytes(UTF_8)), UTF_8);
  }

  private static native byte[] createFolder(long handle, byte[] database, byte[] job);

  public void removeFolder(byte[] database, String job) {
    removeFolder(handle, database, job.getBytes(UTF_8));
  }

  private static native void removeFolder(long handle, byte[] database, byte[] job);

  /**
   * Runs {@code offload/job.h}.
   *
   * @param parts the input, the manifest, the options, the output's location, and then the name and
   *     location for each of {@code tableBytes}
   * @param cancelled a direct buffer
   */
  public byte[] compact(
      @Nullable KeySource keys,
      String store,
      Cipher cipher,
      List<byte[]> parts,
      long[] tableBytes,
      ByteBuffer cancelled) {
    return compact(
        handle,
        keys == null ? null : new KeyBridge(keys, store),
        store.getBytes(UTF_8),
        cipher == Cipher.CHACHA20_POLY1305,
        parts.toArray(byte[][]::new),
        tableBytes,
        cancelled);
  }

  private static native byte[] compact(
      long handle,
      @Nullable KeyBridge keys,
      byte[] store,
      boolean chacha,
      byte[][] parts,
      long[] tableBytes,
      ByteBuffer cancelled);

  /** It must be called once. */
  @Override
  public void close() {
    EngineHandles.free(handle);
  }
}
