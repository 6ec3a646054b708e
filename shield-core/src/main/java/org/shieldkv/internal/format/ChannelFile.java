package org.shieldkv.internal.format;

import static java.nio.file.StandardOpenOption.READ;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** A local file as input and output. */
public final class ChannelFile implements PositionedInput, AppendOutput, Closeable {
  private final FileChannel channel;

  /** Takes ownership of {@code channel}, and appends at its position. */
  public ChannelFile(FileChannel channel) {
    this.channel = channel;
  }

  public static ChannelFile forReading(Path file) throws IOException {
    return new ChannelFile(FileChannel.open(requireRegular(file), READ));
  }

  @Override
  public int read(long position, byte[] buffer, int from, int length) throws IOException {
    int done = 0;
    while (done < length) {
      int count =
          channel.read(ByteBuffer.wrap(buffer, from + done, length - done), position + done);
      if (count < 0) {
        break;
      }
      done += count;
    }
    return done;
  }

  @Override
  public long size() throws IOException {
    return channel.size();
  }

  @Override
  public void append(byte[] bytes, int from, int length) throws IOException {
    ByteBuffer rest = ByteBuffer.wrap(bytes, from, length);
    while (rest.hasRemaining()) {
      channel.write(rest);
    }
  }

  @Override
  public void sync() throws IOException {
    channel.force(true);
  }

  @Override
  public void truncate(long size) throws IOException {
    channel.truncate(size).position(size);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  /** Opening a pipe that was left among the files would block for ever. */
  private static Path requireRegular(Path file) throws IOException {
    if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
      throw new FileSystemException(file.toString(), null, "not a regular file");
    }
    return file;
  }
}
