package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.util.Objects;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongUnaryOperator;
import org.rocksdb.CompressionType;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/**
 * The handles of {@code jni/native_tables.cc}; {@code table/table_options.h} describes the tables
 * and their batches. All are thread-safe, and may be closed in any order. A failure is a {@link
 * ShieldException}.
 */
public final class NativeTables implements AutoCloseable {
  /** Where a batch begins, in the order of {@code TableCursor::Start}. */
  public enum Start {
    AT_OR_AFTER_KEY,
    /** An empty key stands for the end. */
    BEFORE_KEY,
    AFTER_LAST_BATCH
  }

  private final Handle storage;

  /** Opening a file takes long, so it shares the lock, and only {@link #close} waits. */
  private final ReadWriteLock opening = new ReentrantReadWriteLock();

  /** The library must be loaded. The tables' files are the caller's to encrypt. */
  public NativeTables(long cacheBytes) {
    NativeLibrary.requireNewest("HBase's region store");
    storage = new Handle(newStorage(cacheBytes));
  }

  /** It takes over {@code file}, which {@code location} names in messages. */
  public Writer create(
      RemoteStorage.Writer file, String location, int blockBytes, CompressionType compression) {
    Objects.requireNonNull(file);
    byte[] path = location.getBytes(UTF_8);
    return new Writer(
        withStorage(open -> newWriter(open, file, path, blockBytes, compression.getValue())));
  }

  /**
   * Likewise, for the keys from {@code from} on and before {@code to}. An empty one sets no bound.
   */
  public Reader open(
      RemoteStorage.Reader file, String location, long tableBytes, byte[] from, byte[] to) {
    Objects.requireNonNull(file);
    byte[] path = location.getBytes(UTF_8);
    Objects.requireNonNull(from);
    Objects.requireNonNull(to);
    return new Reader(withStorage(open -> newReader(open, file, path, tableBytes, from, to)));
  }

  public long cachedBytes() {
    return withStorage(NativeTables::cachedBytes);
  }

  private static native long cachedBytes(long storage);

  @Override
  public void close() {
    opening.writeLock().lock();
    try {
      storage.close();
    } finally {
      opening.writeLock().unlock();
    }
  }

  private long withStorage(LongUnaryOperator call) {
    opening.readLock().lock();
    try {
      return call.applyAsLong(storage.address());
    } finally {
      opening.readLock().unlock();
    }
  }

  /** A native object, which is used only under this one's lock. */
  public static class Handle implements AutoCloseable {
    private long address;

    private Handle(long address) {
      this.address = address;
    }

    final synchronized long address() {
      if (address == 0) {
        throw new ShieldException(Reason.CLOSED, "A table was used after it was closed");
      }
      return address;
    }

    @Override
    public final synchronized void close() {
      if (address != 0) {
        free(address);
        address = 0;
      }
    }
  }

  /** See {@code table/table_writer.h}. */
  public static final class Writer extends Handle {
    private Writer(long address) {
      super(address);
    }

    public synchronized void add(byte[] batch) {
      addBatch(address(), Objects.requireNonNull(batch));
    }

    /** Returns the table's length. */
    public synchronized long endTable() {
      return endTableOf(address());
    }

    public synchronized void finish(byte[] suffix) {
      finishFile(address(), Objects.requireNonNull(suffix));
    }
  }

  /** See {@code table/table_reader.h}, also for the cursor. */
  public static final class Reader extends Handle {
    private Reader(long address) {
      super(address);
    }

    public synchronized Cursor cursor(
        boolean fillsCache, boolean staysInGroup, int readaheadBytes) {
      return new Cursor(
          newCursor(address(), fillsCache, staysInGroup, Math.max(0, readaheadBytes)));
    }
  }

  /** It goes on working after its reader is closed. */
  public static final class Cursor extends Handle {
    private Cursor(long address) {
      super(address);
    }

    @SuppressWarnings("EnumOrdinal") // The order is the contract.
    public synchronized byte[] read(Start start, byte[] key, int enoughBytes) {
      return readBatch(
          address(), start.ordinal(), Objects.requireNonNull(key), Math.max(0, enoughBytes));
    }
  }

  private static native void free(long handle);

  private static native long newStorage(long cacheBytes);

  private static native long newWriter(
      long storage, Closeable file, byte[] path, int blockBytes, byte compression);

  private static native void addBatch(long writer, byte[] batch);

  private static native long endTableOf(long writer);

  private static native void finishFile(long writer, byte[] suffix);

  private static native long newReader(
      long storage, Closeable file, byte[] path, long tableBytes, byte[] from, byte[] to);

  private static native long newCursor(
      long reader, boolean fillsCache, boolean staysInGroup, int readaheadBytes);

  private static native byte[] readBatch(long cursor, int start, byte[] key, int enoughBytes);
}
