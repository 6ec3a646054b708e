package org.shieldkv.server.internal.store.valuelog;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.server.internal.store.valuelog.files.LogAppender;
import org.shieldkv.server.internal.store.valuelog.files.LogFolder;
import org.shieldkv.server.internal.store.valuelog.files.LogPosition;
import org.shieldkv.server.internal.store.valuelog.files.ValuePointer;

/**
 * Orders the writes: each goes to a value log and then to the memtable. Writers that wait for a
 * sync share one. The first failure sticks. Thread-safe.
 */
final class WritePath {
  /** A checkpoint is due when the memtable is this full. */
  static final double DUE = 0.5;

  /** Writers wait from here on, and leave the rest to the collector. */
  private static final double STALL = 0.75;

  /** It counts as full with this much to replay. */
  private static final long MAX_REPLAY_BYTES = 256 << 20;

  private final LogAppender appender;
  private final AnchorRecordWriter root;
  private final long memtableBytes;

  /** Taken before {@link #lock}. */
  private final ReentrantLock syncLock = new ReentrantLock();

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition room = lock.newCondition();
  private final AtomicReference<@Nullable ShieldException> failure = new AtomicReference<>();
  private volatile ReadSnapshot view;

  /** Synced writes are numbered. No write becomes visible before those ahead of it are synced. */
  private long requested;

  private long completed;

  /** It starts as if {@code replayed} had just been frozen. */
  WritePath(LogAppender appender, AnchorRecordWriter root, long memtableBytes, Memtable replayed) {
    this.appender = appender;
    this.root = root;
    this.memtableBytes = memtableBytes;
    view = new ReadSnapshot(new Memtable(), replayed, appender.end());
  }

  ReadSnapshot view() {
    requireSound();
    return view;
  }

  byte[] seed() {
    return appender.seed();
  }

  /** 1 for a full memtable. */
  double fill() {
    Memtable active = view.active();
    return Math.max(
        (double) active.memoryBytes() / memtableBytes,
        (double) active.logBytes() / MAX_REPLAY_BYTES);
  }

  /** Each writer can still take the memtable one batch further. */
  void awaitRoom() {
    lock.lock();
    try {
      while (fill() >= STALL && isSound()) {
        room.awaitUninterruptibly();
      }
    } finally {
      lock.unlock();
    }
  }

  void write(List<Edit> edits, boolean synced) {
    commit(() -> edits, synced);
  }

  /** Writes the records of the index again, unless they were replaced since the last checkpoint. */
  void move(List<Edit> live) {
    commit(() -> live.stream().filter(edit -> !view.active().has(edit.key())).toList(), false);
  }

  void sync() {
    commit(List::of, true);
  }

  void endLog() {
    guarded(
        lock,
        () -> {
          appender.roll();
          return true;
        });
  }

  /** Starts a new memtable, and returns where the old one ends. */
  LogPosition freeze() {
    return guarded(
        lock,
        () -> {
          view = new ReadSnapshot(new Memtable(), view.active(), view.visible());
          room.signalAll();
          return appender.end();
        });
  }

  /** Says that the index has the frozen memtable. */
  void dropFrozen() {
    guarded(lock, () -> view = new ReadSnapshot(view.active(), new Memtable(), view.visible()));
  }

  boolean isSound() {
    return failure.get() == null;
  }

  /** Makes all later calls fail, and returns the exception for this one. */
  ShieldException fail(Throwable cause) {
    ShieldException known =
        cause instanceof ShieldException own
            ? own
            : cause instanceof IOException io
                ? LogFolder.failure(io)
                : new ShieldException(Reason.IO, "The store failed: " + Printable.of(cause), cause);
    failure.compareAndSet(null, known);
    lock.lock();
    try {
      room.signalAll();
    } finally {
      lock.unlock();
    }
    return known;
  }

  /** Waits for the write and the sync that are under way. */
  void close() throws IOException {
    failure.set(fail(new ShieldException(Reason.CLOSED, "The store is closed")));
    syncLock.lock();
    lock.lock();
    try {
      appender.close();
    } finally {
      lock.unlock();
      syncLock.unlock();
    }
  }

  private void commit(Supplier<List<Edit>> batch, boolean synced) {
    record Waiting(long ticket, LogPosition end) {}
    Optional<Waiting> waiting =
        guarded(
            lock,
            () -> {
              append(batch.get());
              requested += synced ? 1 : 0;
              if (requested > completed) {
                return Optional.of(new Waiting(requested, appender.end()));
              }
              publish(appender.end());
              return Optional.empty();
            });
    waiting.ifPresent(
        write -> {
          guarded(syncLock, () -> syncThrough(write.ticket()));
          guarded(lock, () -> publish(write.end()));
        });
  }

  private void append(List<Edit> edits) throws IOException {
    if (!edits.isEmpty()) {
      Iterator<ValuePointer> records = appender.append(edits).iterator();
      edits.forEach(edit -> view.active().add(edit.key(), records.next(), edit.value() == null));
    }
  }

  private ReadSnapshot publish(LogPosition end) {
    if (end.isAfter(view.visible())) {
      view = new ReadSnapshot(view.active(), view.frozen(), end);
    }
    return view;
  }

  private long syncThrough(long ticket) throws IOException {
    if (completed >= ticket) {
      return completed;
    }
    record Group(long last, LogAppender.Sync sync) {}
    Group group = guarded(lock, () -> new Group(requested, appender.prepareSync()));
    group.sync().run();
    root.noteSynced(group.sync().end());
    return guarded(lock, () -> completed = group.last());
  }

  /** A failure is noted before the lock is free, so nothing is appended after a torn record. */
  private <T> T guarded(ReentrantLock held, Callable<T> action) {

    held.lock();
    try {
      requireSound();
      return action.call();
    } catch (Exception | Error e) {
      throw fail(e);
    } finally {
      held.unlock();
    }
  }

  private void requireSound() {
    ShieldException earlier = failure.get();
    if (earlier != null) {
      throw new ShieldException(earlier.reason(), String.valueOf(earlier.getMessage()));
    }
  }
}
