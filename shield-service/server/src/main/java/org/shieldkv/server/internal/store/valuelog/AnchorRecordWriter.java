package org.shieldkv.server.internal.store.valuelog;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.Arrays;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.server.internal.store.valuelog.files.LogPosition;
import org.shieldkv.server.internal.store.valuelog.files.ValueFileKind;
import org.shieldkv.server.internal.store.valuelog.index.Index;

/** Changes the {@link AnchorRecord} for as long as no other writer has. Thread-safe. */
final class AnchorRecordWriter implements Index.Reservations {
  private final Anchor anchor;
  private final Slot slot;
  private final long lagNanos;
  private byte[] stored;
  private AnchorRecord root;
  private LogPosition synced = LogPosition.NONE;
  private long storedAtNanos = System.nanoTime();

  /** The record may stay {@code lag} behind the logs. */
  AnchorRecordWriter(Anchor anchor, Slot slot, Duration lag) {
    this.anchor = anchor;
    this.slot = slot;
    lagNanos = lag.toNanos();
    stored = anchor.read(slot);
    root = AnchorRecord.parse(stored);
  }

  synchronized AnchorRecord root() {
    return root;
  }

  /** Fences the last writer. {@code next} is from {@link AnchorRecord#takenOver}. */
  synchronized void takeOver(AnchorRecord next) {
    if (!tryStore(next)) {
      throw new ShieldException(
          Reason.CONFLICT, "Another server is writing to this store; stop it");
    }
  }

  /** It also finds out whether this writer is fenced. */
  synchronized void noteSynced(LogPosition end) {
    synced = end;
    if (System.nanoTime() - storedAtNanos >= lagNanos) {
      catchUp();
    }
  }

  /** Until this writer has a checkpoint, recovery could not open its logs. */
  synchronized void catchUp() {
    store(
        ValueFileKind.epochOf(root.checkpoint()) == root.epoch() ? root.withSynced(synced) : root);
  }

  synchronized void commit(long checkpoint, ByteString digest) {
    store(root.withCheckpoint(checkpoint, digest, synced));
  }

  @Override
  public synchronized long reserved() {
    return root.reserved();
  }

  @Override
  public synchronized void reserve(long end) {
    store(root.withReserved(end));
  }

  private void store(AnchorRecord next) {
    if (!tryStore(next)) {
      throw new RollbackException(
          "The anchor's record",
          "this server as the writer",
          "that another has taken the store over",
          "leave this one stopped");
    }
  }

  private boolean tryStore(AnchorRecord next) {
    byte[] bytes = next.toBytes();
    if (!anchor.replace(slot, stored, bytes) && !Arrays.equals(anchor.read(slot), bytes)) {
      return false;
    }
    stored = bytes;
    root = next;
    storedAtNanos = System.nanoTime();
    return true;
  }
}
