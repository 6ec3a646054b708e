package org.shieldkv.internal.format;

import static org.shieldkv.internal.format.Samples.KEYS;
import static org.shieldkv.internal.format.Samples.STORE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.shieldkv.Cipher;

/** A file in memory that can fail, be changed, and tell what was done to it. */
final class MemoryFile implements PositionedInput, AppendOutput {
  final String path;
  byte[] bytes = {};
  int syncedSize;
  long bytesRead;

  /** How many more bytes fit before an append fails part way. */
  long space = Long.MAX_VALUE;

  boolean syncFails;
  Runnable afterRead = () -> {};

  /** Every append, in full, even if it failed. */
  final List<Attempt> attempts = new ArrayList<>();

  record Attempt(int position, ByteBuffer bytes) {}

  MemoryFile(String path) {
    this.path = path;
  }

  @Override
  public int read(long position, byte[] buffer, int from, int length) {
    int count = (int) Math.max(0, Math.min(length, bytes.length - position));
    System.arraycopy(bytes, (int) Math.min(position, bytes.length), buffer, from, count);
    bytesRead += count;
    afterRead.run();
    return count;
  }

  @Override
  public long size() {
    return bytes.length;
  }

  @Override
  public void append(byte[] more, int from, int length) throws IOException {
    int start = bytes.length;
    attempts.add(
        new Attempt(start, ByteBuffer.wrap(Arrays.copyOfRange(more, from, from + length))));
    int count = (int) Math.min(length, space);
    space -= count;
    bytes = Arrays.copyOf(bytes, start + count);
    System.arraycopy(more, from, bytes, start, count);
    if (count < length) {
      throw new IOException("No space left on device");
    }
  }

  @Override
  public void sync() throws IOException {
    if (syncFails) {
      throw new IOException("Input/output error");
    }
    syncedSize = bytes.length;
  }

  @Override
  public void truncate(long size) {
    bytes = Arrays.copyOf(bytes, (int) size);
  }

  MemoryFile copyAs(String otherPath) {
    MemoryFile copy = new MemoryFile(otherPath);
    copy.bytes = bytes.clone();
    return copy;
  }

  MemoryFile flipped(int position) {
    MemoryFile copy = copyAs(path);
    copy.bytes[position] ^= 1;
    return copy;
  }

  /** A copy that is cut, or extended with zeros. */
  MemoryFile resized(int size) {
    MemoryFile copy = copyAs(path);
    copy.truncate(size);
    return copy;
  }

  MemoryFile zeroed(int position, int length) {
    MemoryFile copy = copyAs(path);
    Arrays.fill(copy.bytes, position, Math.min(bytes.length, position + length), (byte) 0);
    return copy;
  }

  MemoryFile spliced(int position, MemoryFile source, int from, int length) {
    MemoryFile copy = copyAs(path);
    System.arraycopy(source.bytes, from, copy.bytes, position, length);
    return copy;
  }

  ChunkedWriter createChunked(Cipher cipher) throws IOException {
    return ChunkedWriter.create(this, new NewFile(path, STORE, cipher), KEYS);
  }

  LogWriter createLog() throws IOException {
    return LogWriter.create(this, new NewFile(path, STORE, Cipher.AES_256_GCM), KEYS);
  }

  LogWriter reopenLog() throws IOException {
    return LogWriter.reopen(this, this, new FileName(path), STORE, KEYS);
  }

  ShieldFile open() throws IOException {
    return ShieldFile.open(this, path, STORE, KEYS);
  }

  byte[] readAll() throws IOException {
    try (ShieldFile file = open()) {
      return file.newInputStream().readAllBytes();
    }
  }

  long length() throws IOException {
    try (ShieldFile file = open()) {
      return file.length();
    }
  }

  Verification verify() throws IOException {
    return ShieldFile.verify(this, path, STORE, KEYS);
  }
}
