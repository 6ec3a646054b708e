package org.shieldkv.rocksdb.internal.hadoop;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;
import org.shieldkv.rocksdb.internal.storage.Uninterrupted;

/**
 * A new file being written. A broken stream is never repaired: that would go by the file's name,
 * which may be a successor's by then. RocksDB starts another file instead.
 */
final class HadoopWriter implements RemoteStorage.Writer {
  private static final int COPY_BYTES = 32 << 10;

  private final HadoopClient client;
  private final Path path;
  private final FSDataOutputStream out;
  private final @Nullable WriterLock lock;
  private final Consumer<HadoopWriter> onClosed;
  private final byte[] copy = new byte[COPY_BYTES];
  private boolean closed;

  /** {@code onClosed} is called only if the file is whole. */
  HadoopWriter(
      HadoopClient client,
      Path path,
      FSDataOutputStream out,
      @Nullable WriterLock lock,
      Consumer<HadoopWriter> onClosed) {
    this.client = client.retain();
    this.path = path;
    this.out = out;
    this.lock = lock;
    this.onClosed = onClosed;
  }

  @Override
  public void append(ByteBuffer bytes) throws IOException {
    HadoopCalls.Operation<Boolean> write = HadoopCalls.asOperation(() -> write(bytes));
    // HDFS only queues the bytes, and goes on when it is interrupted.
    fenced(() -> client.isHdfs() ? Uninterrupted.runHere(write) : Uninterrupted.run(write));
  }

  private void write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      int size = Math.min(bytes.remaining(), copy.length);
      bytes.get(copy, 0, size);
      out.write(copy, 0, size);
    }
  }

  @Override
  public void flush() throws IOException {
    run(out::hflush);
  }

  @Override
  public synchronized void sync() throws IOException {
    if (!closed) {
      run(out::hsync);
    }
    // Only on HDFS is it known that a successor's lease recovery fails the sync.
    if (!client.isHdfs()) {
      requireLock();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    try {
      run(out::close);
      closed = true;
      onClosed.accept(this);
    } finally {
      client.release();
    }
  }

  private void requireLock() throws IOException {
    if (lock != null) {
      lock.requireHeld();
    }
  }

  private void run(HadoopCalls.Action action) throws IOException {
    fenced(() -> Uninterrupted.run(HadoopCalls.asOperation(action)));
  }

  private void fenced(HadoopCalls.Operation<Boolean> operation) throws IOException {
    try {
      HadoopCalls.namingFailures(path, operation);
    } catch (IOException e) {
      requireLock();
      // Not "missing", which callers take for a harmless state.
      throw new IOException(e.getMessage(), e);
    }
  }
}
