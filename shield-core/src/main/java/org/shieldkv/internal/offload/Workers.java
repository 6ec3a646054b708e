package org.shieldkv.internal.offload;

import java.util.List;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.OptionalModules;
import org.shieldkv.keys.KeyId;

/** The servers in {@code shield.compaction.workers}. Thread-safe. */
public interface Workers extends AutoCloseable {
  /** The largest job, and the largest result. */
  int MAX_BYTES = 16 << 20;

  int MAX_INPUTS = 2048;

  /** Found by {@link java.util.ServiceLoader}. */
  interface Provider {
    /** Checks the settings, and makes no connection yet. */
    Workers connect(ShieldSettings settings);
  }

  static Workers connect(ShieldSettings settings) {
    return OptionalModules.fromClient(Provider.class, "shield.compaction.workers")
        .connect(settings);
  }

  /**
   * Lends one worker the keys of the inputs for as long as it runs the job, and returns its result.
   * It is empty if no worker can take the job now. After a failure, which is a {@link
   * ShieldException}, the next call goes to another worker. An interrupt ends the job.
   */
  Optional<byte[]> run(String store, List<KeyId> inputKeys, byte[] job);

  @Override
  void close();
}
