package org.shieldkv.server.internal.store.valuelog.untrusted;

import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;

/**
 * An ordinary store of bytes. Nothing that it returns is believed, a "not found" included.
 *
 * <p>Any thread may get; one at a time does the rest. Failures are a {@link ShieldException}.
 */
public interface UntrustedStore extends AutoCloseable {
  /**
   * Comes first. A store that has tables picks the one to use, and returns its name.
   *
   * @param recorded what it returned for this tree before; null for a new tree, and empty for one
   *     from format 1
   */
  default String chooseTable(@Nullable String recorded) {
    return "";
  }

  /** Makes sure that the chosen table exists, before the first put. */
  default void createTable() {}

  byte @Nullable [] get(byte[] key);

  /** Like a delete, it need not show before {@link #sync}. */
  void put(byte[] key, byte[] value);

  void delete(byte[] key);

  /** Makes the puts and deletes so far durable. */
  void sync();

  /** Gives back the space of what was deleted, if the store does not do that by itself soon. */
  default void compact() {}

  /** Whether a copy of the server's folders would still use these very rows. */
  default boolean isShared() {
    return false;
  }

  /** No other call may be under way, or come later. */
  @Override
  void close();
}
