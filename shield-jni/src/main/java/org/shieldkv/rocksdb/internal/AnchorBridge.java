package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.concurrent.atomic.AtomicBoolean;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.FolderAnchor;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.rocksdb.internal.storage.Uninterrupted;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What {@code jni/java_anchor.h} calls, from the application's threads and RocksDB's. */
public final class AnchorBridge {
  private static final Logger LOG = LoggerFactory.getLogger(AnchorBridge.class);

  private final Anchor anchor;
  private final String store;

  /** RocksDB reports no failure in the background, at a close, or at the end of a destroy. */
  private final AtomicBoolean failing = new AtomicBoolean();

  public AnchorBridge(Anchor anchor, String store) {
    this.anchor = anchor;
    this.store = store;
  }

  /** A path need not be UTF-8. */
  static Slot slotOf(String store, byte[] name) {
    String text = new String(name, UTF_8);
    return new Slot(store, text.indexOf(0xFFFD) < 0 ? text : new String(name, ISO_8859_1));
  }

  byte[] read(byte[] name) {
    return call(() -> anchor.read(slotOf(store, name)));
  }

  long replace(byte[] name, byte[] expected, byte[] next) {
    return call(() -> anchor.replace(slotOf(store, name), expected, next)) ? 1 : 0;
  }

  void release(byte[] name) {
    AuditEvent event =
        AuditEvent.here(AuditEvent.Action.RELEASE, "The database is being destroyed", "");
    call(() -> anchor.release(slotOf(store, name), event));
  }

  private <T> T call(Uninterrupted.Task<T, RuntimeException> operation) {
    try {
      T result =
          anchor instanceof FolderAnchor
              ? Uninterrupted.runHereFirst(operation)
              : Uninterrupted.run(operation);
      if (failing.get() && failing.getAndSet(false)) {
        LOG.info("The anchor answers again");
      }
      return result;
    } catch (ShieldException e) {
      if (!failing.getAndSet(true)) {
        LOG.warn("The anchor fails: {}", e.getMessage());
      }
      throw e;
    }
  }
}
