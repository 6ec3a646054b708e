package org.shieldkv.server.internal.store.valuelog.files;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;
import org.slf4j.LoggerFactory;

/** What is known of one log, and a reader of it while that is open. Thread-safe. */
public final class ValueLog {
  /** Its size in a checkpoint. */
  public static final int BYTES = Long.BYTES + Aead.KEY_BYTES + 2 * Integer.BYTES;

  private final long id;
  private final byte[] key;
  private final ReadWriteLock use = new ReentrantReadWriteLock();
  private final AtomicLong garbage = new AtomicLong();
  private volatile int length;
  private RemoteStorage.@Nullable Reader reader;

  private ValueLog(long id, byte[] key) {
    this.id = id;
    this.key = key;
  }

  /** A log of the writer that drew {@code seed}. */
  public static ValueLog derive(byte[] seed, long id) {
    return new ValueLog(
        id, Sha256.hkdf(seed, Longs.toByteArray(id), "shield 1 value log", Aead.KEY_BYTES));
  }

  public static ValueLog readFrom(ByteBuffer in) {
    ValueLog log = new ValueLog(in.getLong(), new byte[Aead.KEY_BYTES]);
    log.length = in.get(log.key).getInt();
    log.garbage.set(in.getInt());
    return log;
  }

  public void writeTo(ByteBuffer out) {
    out.putLong(id).put(key).putInt(length).putInt(garbage());
  }

  public long id() {
    return id;
  }

  public String name() {
    return ValueFileKind.LOG.nameOf(id);
  }

  /** Of the records that count. The file may be longer. */
  public int length() {
    return length;
  }

  public void setLength(int bytes) {
    length = bytes;
  }

  /** It only guides the collector, which asks the index about each record. */
  public int garbage() {
    return (int) Math.min(garbage.get(), length);
  }

  public void setLive(int bytes) {
    garbage.set(length - bytes);
  }

  void addGarbage(int bytes) {
    garbage.addAndGet(bytes);
  }

  byte[] key() {
    return key;
  }

  /** Returns false if there is no open reader. */
  boolean tryRead(long position, ByteBuffer buffer) throws IOException {
    use.readLock().lock();
    try {
      if (reader == null) {
        return false;
      }
      reader.read(position, buffer);
      return true;
    } finally {
      use.readLock().unlock();
    }
  }

  /** Returns false if it had a reader already. */
  boolean open(LogFolder folder) throws IOException {
    use.writeLock().lock();
    try {
      if (reader != null) {
        return false;
      }
      reader = folder.open(name());
      return true;
    } finally {
      use.writeLock().unlock();
    }
  }

  /**
   * No read runs meanwhile. A DataNode that is asked for a block just as it finalises it can take
   * its replica for lost, and drop it (HDFS-17342).
   */
  void closeWriter(RemoteStorage.Writer writer) throws IOException {
    use.writeLock().lock();
    try {
      writer.close();
    } finally {
      use.writeLock().unlock();
    }
  }

  void closeReader() {
    use.writeLock().lock();
    try {
      RemoteStorage.Reader open = reader;
      reader = null;
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ValueLog.class)
          .warn("{} did not close: {}", name(), IoErrors.describe(e));
    } finally {
      use.writeLock().unlock();
    }
  }
}
