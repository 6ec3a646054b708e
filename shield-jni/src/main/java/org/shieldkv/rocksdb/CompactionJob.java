package org.shieldkv.rocksdb;

import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.keys.KeyId;
import org.shieldkv.rocksdb.internal.offload.Job;

/**
 * One compaction, with all that a worker needs but the input tables and their keys. It can be run
 * once. Thread-safe.
 *
 * <p>It holds the first and the last record key of each table in the column family, and its result
 * those of the new tables. Neither is encrypted or authenticated, so send them only over a channel
 * that is.
 */
public final class CompactionJob {
  private final Job job;

  CompactionJob(Job job) {
    this.job = job;
  }

  /** Throws a {@link ShieldException} if these are not what {@link #toBytes} gave. */
  public static CompactionJob fromBytes(byte[] bytes) {
    return new CompactionJob(Job.fromBytes(bytes));
  }

  /** At most 16 MiB. */
  public byte[] toBytes() {
    return job.toBytes();
  }

  /** The primary's {@code shield.store}. */
  public String store() {
    return job.store();
  }

  /** The only keys that it needs to resolve. */
  public List<KeyId> inputKeys() {
    return job.inputKeys();
  }

  /**
   * All that it touches, as absolute paths or URIs: each input table, and then the output folder.
   */
  public List<String> locations() {
    return job.locations();
  }

  /** Makes {@link ShieldEnv#compact} of this object fail soon, whether it has begun or not. */
  public void cancel() {
    job.cancel();
  }

  @Override
  public String toString() {
    return "CompactionJob[" + job.id() + "]";
  }

  Job job() {
    return job;
  }
}
