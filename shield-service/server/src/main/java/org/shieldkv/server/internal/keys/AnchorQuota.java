package org.shieldkv.server.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Striped;
import java.util.concurrent.locks.Lock;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.internal.text.Printable;

/**
 * Limits how many anchor records each host has made. Each host's count, and who made each record,
 * are records too, under the empty store name, which no host can name. A crash can leave a count
 * one too high. Thread-safe.
 */
final class AnchorQuota {

  private static final byte[] NONE = {};

  private final Anchor anchor;
  private final int limit;
  private final Striped<Lock> locks = Striped.lock(64);

  AnchorQuota(Anchor anchor, int limit) {
    this.anchor = anchor;
    this.limit = limit;
  }

  /** {@link Anchor#replace}, on behalf of {@code host}. */
  boolean replace(String host, Slot slot, byte[] expected, byte[] next) {
    boolean creates = expected.length == 0;
    if (creates == (next.length == 0)) {
      return anchor.replace(slot, expected, next);
    }
    Slot maker = new Slot("", "maker\n" + slot.store() + "\n" + slot.name());
    Lock lock = locks.get(slot);
    lock.lock();
    try {
      if (creates) {
        charge(host, maker);
      }
      boolean replaced = anchor.replace(slot, expected, next);
      if (replaced && !creates) {
        refund(maker);
      }
      return replaced;
    } finally {
      lock.unlock();
    }
  }

  /** An attempt that is repeated finds its maker, and is not charged again. */
  private void charge(String host, Slot maker) {
    if (anchor.read(maker).length == 0) {
      count(host, 1);
      if (!anchor.replace(maker, NONE, host.getBytes(UTF_8))) {
        count(host, -1);
      }
    }
  }

  private void refund(Slot maker) {
    byte[] host = anchor.read(maker);
    if (host.length > 0 && anchor.replace(maker, host, NONE)) {
      count(new String(host, UTF_8), -1);
    }
  }

  private void count(String host, int change) {
    Slot counter = new Slot("", "count\n" + host);
    while (true) {
      byte[] stored = anchor.read(counter);
      long count = (stored.length == 0 ? 0 : Longs.fromByteArray(stored)) + change;
      if (change > 0 && count > limit) {
        throw new ShieldException(
            Reason.CONFLICT,
            "Host %s has made %s anchor records, which is the limit; run 'shield anchor release' for databases that are gone, or raise shield.server.anchor.records"
                .formatted(Printable.of(host), count - 1));
      }
      if (anchor.replace(counter, stored, Longs.toByteArray(Math.max(count, 0)))) {
        return;
      }
    }
  }
}
