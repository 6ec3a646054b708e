package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.Syncable;

/** A local file as Hadoop writes one. It has no buffer. */
final class SyncableOutput extends OutputStream implements Syncable, StreamCapabilities {
  private final FileChannel channel;

  /** Takes ownership of {@code channel}, and appends at its position. */
  SyncableOutput(FileChannel channel) {
    this.channel = channel;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    ByteBuffer rest = ByteBuffer.wrap(bytes, from, length);
    despiteInterrupt(
        () -> {
          while (rest.hasRemaining()) {
            channel.write(rest);
          }
        });
  }

  @Override
  public void hflush() {}

  @Override
  public void hsync() throws IOException {
    despiteInterrupt(() -> channel.force(true));
  }

  @Override
  public boolean hasCapability(String capability) {
    return capability.equalsIgnoreCase(HSYNC) || capability.equalsIgnoreCase("hflush");
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  /** A channel closes itself when an interrupted thread uses it, and Hadoop's streams do not. */
  private static void despiteInterrupt(CheckedExceptions.Action operation) throws IOException {
    boolean interrupted = Thread.interrupted();
    try {
      operation.run();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
