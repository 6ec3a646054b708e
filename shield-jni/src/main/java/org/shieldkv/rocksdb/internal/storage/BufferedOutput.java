package org.shieldkv.rocksdb.internal.storage;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.shieldkv.internal.format.AppendOutput;

/** Gathers a log's small frames into large writes. After a failure the file must be discarded. */
final class BufferedOutput implements AppendOutput {
  private static final int BUFFER_BYTES = 256 << 10;

  private final FileChannel channel;
  private final OutputStream buffer;

  BufferedOutput(FileChannel channel) {
    this.channel = channel;
    this.buffer = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
  }

  @Override
  public void append(byte[] bytes, int from, int length) throws IOException {
    buffer.write(bytes, from, length);
  }

  @Override
  public void sync() throws IOException {
    flush();
    channel.force(true);
  }

  @Override
  public void truncate(long size) throws IOException {
    flush();
    channel.truncate(size).position(size);
  }

  void flush() throws IOException {
    buffer.flush();
  }
}
