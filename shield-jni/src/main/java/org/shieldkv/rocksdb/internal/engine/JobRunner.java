package org.shieldkv.rocksdb.internal.engine;

import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.internal.LazyStorage;
import org.shieldkv.rocksdb.internal.NativeJobs;
import org.shieldkv.rocksdb.internal.NativeLibrary;
import org.shieldkv.rocksdb.internal.offload.Job;

/** A worker's storage, without any key source of its own. Thread-safe. */
public final class JobRunner implements AutoCloseable {
  private final LazyStorage storage;
  private final NativeEngine engine;

  public JobRunner(ShieldSettings settings) {
    NativeLibrary.loadFor(settings);
    storage = LazyStorage.of(settings);
    engine = new NativeEngine(settings, storage);
  }

  /** See {@link LazyStorage#qualify}. */
  public String qualify(String location) {
    return storage.qualify(location);
  }

  /** See {@link Job#run}. */
  public byte[] run(Job job, @Nullable KeySource keys) {
    try (NativeJobs jobs = engine.jobs()) {
      return job.run(jobs, keys);
    }
  }

  /** Its Envs do not encrypt. They are the baseline of benchmarks on remote storage. */
  public NativeEngine unencryptedEngine() {
    return engine;
  }

  @Override
  public void close() {
    engine.close(storage::close);
  }
}
