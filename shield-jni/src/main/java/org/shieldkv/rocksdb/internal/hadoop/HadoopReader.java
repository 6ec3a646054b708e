package org.shieldkv.rocksdb.internal.hadoop;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSInputStream;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;
import org.shieldkv.rocksdb.internal.storage.Uninterrupted;

/**
 * Positioned reads. A Hadoop stream ends where the file did when it was opened, so one that may
 * grow is opened again whenever its end matters.
 */
final class HadoopReader implements RemoteStorage.Reader {
  private static final int COPY_BYTES = 1 << 20;

  private final HadoopClient client;
  private final Path name;
  private final boolean grows;
  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private Path path;
  private FSDataInputStream in;
  private long length;

  /** Called inside {@link HadoopClient#ask}. */
  HadoopReader(HadoopClient client, Path name, boolean grows) throws IOException {
    this.name = name;
    this.grows = grows;
    FileStatus status = client.fs().getFileStatus(name);
    if (status.isDirectory()) {
      throw new IOException("it is a folder");
    }
    path = HadoopClient.lastingPath(status);
    try {
      in = client.fs().open(path);
    } catch (FileNotFoundException routersKnowNoIds) {
      path = name;
      in = client.fs().open(path);
    }
    length = in instanceof HdfsDataInputStream hdfs ? hdfs.getVisibleLength() : status.getLen();
    this.client = client.retain();
  }

  @Override
  public long read(long position, ByteBuffer buffer) throws IOException {
    return HadoopCalls.namingFailures(
        name, () -> Uninterrupted.runHereFirst(() -> readAll(position, buffer)));
  }

  private long readAll(long position, ByteBuffer buffer) throws IOException {
    fill(position, buffer.rewind());
    if (buffer.hasRemaining() && grows) {
      reopen();
      fill(position, buffer);
    }
    return buffer.position();
  }

  @Override
  public long length() throws IOException {
    if (grows) {
      reopen();
    }
    return lengthWhenOpened();
  }

  long lengthWhenOpened() {
    lock.readLock().lock();
    try {
      return length;
    } finally {
      lock.readLock().unlock();
    }
  }

  @Override
  public void close() throws IOException {
    try {
      HadoopCalls.uninterrupted(name, HadoopCalls.asOperation(in::close));
    } finally {
      client.release();
    }
  }

  private void fill(long start, ByteBuffer buffer) throws IOException {
    lock.readLock().lock();
    try {
      while (buffer.hasRemaining() && start < length - buffer.position()) {
        if (readSome(start + buffer.position(), buffer) <= 0) {
          throw new IOException("it ends before its stated length");
        }
      }
    } catch (IOException e) {
      // A follower would never recover from an error in a log that its primary has deleted.
      if (!grows || client.ask(name, () -> client.fs().exists(path))) {
        throw e;
      }
    } finally {
      lock.readLock().unlock();
    }
  }

  private int readSome(long position, ByteBuffer buffer) throws IOException {
    // Other streams may fill the buffer from threads of their own, after a failure has freed it.
    if (in.getWrappedStream().getClass() == DFSInputStream.class) {
      return in.read(position, buffer);
    }
    byte[] bytes = new byte[Math.min(buffer.remaining(), COPY_BYTES)];
    int read = in.read(position, bytes, 0, bytes.length);
    buffer.put(bytes, 0, Math.max(read, 0));
    return read;
  }

  private void reopen() throws IOException {
    lock.writeLock().lock();
    try {
      client.run(
          name,
          () -> {
            FSDataInputStream older = in;
            in = client.fs().open(path);
            older.close();
            length =
                in instanceof HdfsDataInputStream hdfs
                    ? hdfs.getVisibleLength()
                    : client.fs().getFileStatus(path).getLen();
          });
    } catch (FileNotFoundException deleted) {
      // It ends where it did.
    } finally {
      lock.writeLock().unlock();
    }
  }
}
