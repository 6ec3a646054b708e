package org.shieldkv.internal.anchor;

import java.util.ServiceLoader;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;

/**
 * Keeps one small record in each slot, where whoever controls the storage cannot put an older one
 * back. An empty record is none. Thread-safe.
 *
 * <p>Every operation is linearizable, and durable when it returns. One that throws a {@link
 * ShieldException} may have taken effect, or may still do so.
 */
public interface Anchor extends AutoCloseable {
  int MAX_RECORD_BYTES = 4000;

  /** The key service's, found by {@link ServiceLoader}. */
  interface Provider {
    Anchor connect(ShieldSettings settings);
  }

  byte[] read(Slot slot);

  /**
   * Stores {@code next} if the record is {@code expected}. An anchor that retries may answer false
   * because its own first attempt has worked.
   */
  boolean replace(Slot slot, byte[] expected, byte[] next);

  /** Removes the record of a slot that will never be used again. */
  default void forget(Slot slot) {
    byte[] record = read(slot);
    if (record.length > 0) {
      replace(slot, record, new byte[0]);
    }
  }

  /** Adds to the audit trail. */
  void audit(Slot slot, AuditEvent event);

  /** Discards the anchor's own state if that is what keeps {@link #read} from answering. */
  default void repair(Slot slot) {}

  /** Audits and removes a record, whatever it says. Returns false if there was none. */
  default boolean release(Slot slot, AuditEvent event) {
    byte[] record = read(slot);
    if (record.length == 0) {
      return false;
    }
    audit(slot, event);
    for (int attempt = 0; record.length > 0 && !replace(slot, record, new byte[0]); attempt++) {
      if (attempt == 100) {
        throw new ShieldException(
            Reason.CONFLICT, "A writer keeps changing the anchor record; stop it, and try again");
      }
      record = read(slot);
    }
    return true;
  }

  @Override
  default void close() {}
}
