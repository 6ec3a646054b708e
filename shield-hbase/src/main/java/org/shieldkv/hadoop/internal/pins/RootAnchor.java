package org.shieldkv.hadoop.internal.pins;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.internal.format.Token;
import org.shieldkv.internal.text.Printable;
import org.slf4j.LoggerFactory;

/**
 * What an anchor knows of one root: which root it is, the newest list of each folder, and the
 * length of each open log. Without an anchor it knows nothing, and takes everything. Thread-safe.
 *
 * @param window if it is zero, each flush waits for the anchor
 */
record RootAnchor(@Nullable Anchor anchor, Slot root, Duration window) {
  static final RootAnchor OFF = new RootAnchor(null, new Slot("", ""), Duration.ZERO);

  private static final byte[] NONE = {};
  private static final String REMEDY =
      "look for the newest files, or run 'shield anchor accept' on the root to go on with these";

  /** A folder's record. Generation 0 stands for none. */
  record Newest(long generation, long id) {
    static Newest of(FileList list) {
      return new Newest(list.generation(), list.id());
    }

    boolean admits(FileList list) {
      return list.generation() > generation || equals(of(list));
    }

    private byte[] toBytes() {
      return generation == 0 ? NONE : pair(generation, id);
    }
  }

  static RollbackException rollback(Path path, String expected, String found) {
    return new RollbackException(Printable.of(path), expected, found, REMEDY);
  }

  boolean isOn() {
    return anchor != null;
  }

  /** The fingerprint of the root that it knows under this name. */
  Optional<String> rootFingerprint() {
    return Optional.of(new String(read(root), UTF_8)).filter(text -> !text.isEmpty());
  }

  /** Unless it knows a root already. */
  void claim(Token token) {
    replace(root, NONE, token.fingerprint().getBytes(UTF_8));
  }

  void impose(Token token) {
    replace(root, read(root), token.fingerprint().getBytes(UTF_8));
  }

  void audit(AuditEvent event) {
    if (anchor != null) {
      anchor.audit(root, event);
    }
  }

  boolean release(AuditEvent event) {
    return anchor != null && anchor.release(root, event);
  }

  Newest newest(Pin folder) {
    byte[] record = read(slotOf(folder));
    return new Newest(number(record, 0), number(record, 1));
  }

  /** Returns false if the record is no longer {@code known}. */
  boolean advance(Pin folder, Newest known, FileList list) {
    return known.equals(Newest.of(list))
        || replace(slotOf(folder), known.toBytes(), Newest.of(list).toBytes());
  }

  /**
   * Adds what has been anchored of a log that is not closed.
   *
   * @param fences whether its writer must fail from now on, whatever the storage tells it
   */
  Pin raise(Pin pin, boolean fences) {
    if (anchor == null || pin.isFolder() || pin.isFinal()) {
      return pin;
    }
    byte[] record;
    do {
      record = read(slotOf(pin));
    } while (fences
        && number(record, 1) == 0
        && !replace(slotOf(pin), record, pair(number(record, 0), 1)));
    long length = number(record, 0);
    return length == 0 ? pin : pin.and(new Pin(Pin.Kind.OPEN_FILE, pin.token(), length));
  }

  /** For a folder that is gone, or a log whose length is pinned elsewhere. */
  void forget(Pin pin) {
    if (anchor != null) {
      anchor.forget(slotOf(pin));
    }
  }

  /** Keeps the record of one log up with its writer. Thread-safe. */
  final class LogLength {
    private final Path path;
    private final Slot slot;
    private final AtomicLong flushed = new AtomicLong();
    private final AtomicBoolean isScheduled = new AtomicBoolean();

    /** When the oldest flush that is not anchored came, if {@link #isScheduled}. */
    private volatile long waitingSinceNanos;

    private byte[] record = NONE;
    private boolean ended;

    LogLength(Path path, Pin pin) {
      this.path = path;
      this.slot = slotOf(pin);
    }

    void flushed(long length) throws IOException {
      flushed.accumulateAndGet(length, Math::max);
      if (window.isZero()) {
        store(length);
      } else if (!isScheduled.getAndSet(true)) {
        waitingSinceNanos = System.nanoTime();
        CompletableFuture.delayedExecutor(window.toMillis() / 2, TimeUnit.MILLISECONDS)
            .execute(this::storeQuietly);
      } else if (System.nanoTime() - waitingSinceNanos > window.toNanos()) {
        catchUp();
      }
    }

    /** No later update may bring the record back. */
    synchronized void end() {
      ended = true;
    }

    private void storeQuietly() {
      try {
        catchUp();
      } catch (IOException | ShieldException e) {
        // Once the window has passed, the writer tries itself, and hears of the failure.
        LoggerFactory.getLogger(RootAnchor.class)
            .debug("{} is not anchored", Printable.of(path), e);
      }
    }

    private void catchUp() throws IOException {
      long length = flushed.get();
      store(length);
      isScheduled.set(false);
      if (flushed.get() > length) {
        flushed(length);
      }
    }

    /** Flushes that wait here together share one update. */
    private synchronized void store(long length) throws IOException {
      while (!ended && number(record, 0) < length) {
        byte[] next = pair(flushed.get(), 0);
        if (!replace(slot, record, next)) {
          // An earlier update of ours may have got through after all.
          next = read(slot);
          if (number(next, 1) != 0 || number(next, 0) <= number(record, 0)) {
            throw new IOException(Printable.of(path) + " has been taken from this writer");
          }
        }
        record = next;
      }
    }
  }

  private Slot slotOf(Pin pin) {
    return new Slot(root.store(), root.name() + "#" + pin.token().fingerprint());
  }

  private byte[] read(Slot slot) {
    return anchor == null ? NONE : anchor.read(slot);
  }

  private boolean replace(Slot slot, byte[] expected, byte[] next) {
    return anchor == null || anchor.replace(slot, expected, next);
  }

  private static byte[] pair(long first, long second) {
    return PinStorage.buffer(2 * Long.BYTES).putLong(first).putLong(second).array();
  }

  private static long number(byte[] record, int index) {
    if (record.length != 0 && record.length != 2 * Long.BYTES) {
      throw new ShieldException(
          Reason.UNSUPPORTED, "The anchor has a record that SHIELD does not know");
    }
    return record.length == 0
        ? 0
        : ByteBuffer.wrap(record).order(ByteOrder.LITTLE_ENDIAN).getLong(index * Long.BYTES);
  }
}
