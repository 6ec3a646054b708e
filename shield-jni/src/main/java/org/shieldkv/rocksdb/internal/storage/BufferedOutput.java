package org.shieldkv.rocksdb.internal.storage;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.shieldkv.internal.format.AppendOutput;

/** Gathers a log's small frames into large writes. After a failure the file must be discarded. */
final class BufferedOutput implements AppendOutput {
  private static final int BUFFER_BYTES = 256 << 10;

  interface Sync {
    void run() throws IOException;
  }

  private final OutputStream buffer;
  private final Sync sync;

  BufferedOutput(OutputStream file, Sync sync) {
    this.buffer = new BufferedOutputStream(file, BUFFER_BYTES);
    this.sync = sync;
  }

  @Override
  public void append(byte[] bytes, int from, int length) throws IOException {
    buffer.write(bytes, from, length);
  }

  @Override
  public void sync() throws IOException {
    flush();
    sync.run();
  }

  @Override
  public void truncate(long size) throws IOException {
    throw new IOException("A write has failed, so the copy is given up");
  }

  void flush() throws IOException {
    buffer.flush();
  }
}
