package org.shieldkv.server.internal.store.valuelog;

import java.io.FileNotFoundException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;
import org.shieldkv.server.internal.store.valuelog.files.LogFolder;

/** Files that know how much of them is synced. */
final class MemoryFolder implements LogFolder {
  final Map<String, Content> files = new ConcurrentSkipListMap<>();

  static final class Content implements RemoteStorage.Reader, RemoteStorage.Writer {
    volatile byte[] bytes = {};
    volatile Runnable duringRead = () -> {};
    volatile boolean wasClosed;
    private volatile int synced;

    @Override
    public long read(long position, ByteBuffer buffer) {
      duringRead.run();
      byte[] now = bytes;
      int from = (int) Math.min(position, now.length);
      return buffer.put(now, from, Math.min(buffer.remaining(), now.length - from)).position();
    }

    @Override
    public long length() {
      return bytes.length;
    }

    @Override
    public void append(ByteBuffer more) {
      bytes = ByteBuffer.allocate(bytes.length + more.remaining()).put(bytes).put(more).array();
    }

    @Override
    public void flush() {}

    @Override
    public void sync() {
      synced = bytes.length;
    }

    @Override
    public void close() {
      wasClosed = true;
    }
  }

  /** Of what is not synced, each file keeps nothing, a torn part, or its length in zeros. */
  void losePower(Random random) {
    for (Content file : files.values()) {
      int length = file.bytes.length;
      int kept =
          file.synced + (random.nextBoolean() ? 0 : random.nextInt(length - file.synced + 1));
      file.bytes =
          Arrays.copyOf(Arrays.copyOf(file.bytes, kept), random.nextBoolean() ? kept : length);
      file.sync();
    }
  }

  MemoryFolder copy() {
    MemoryFolder copy = new MemoryFolder();
    files.forEach((name, file) -> copy.create(name).append(ByteBuffer.wrap(file.bytes)));
    return copy;
  }

  @Override
  public List<String> list() {
    return List.copyOf(files.keySet());
  }

  @Override
  public Content open(String name) throws FileNotFoundException {
    return Optional.ofNullable(files.get(name)).orElseThrow(() -> new FileNotFoundException(name));
  }

  @Override
  public Content create(String name) {
    return files.compute(name, (same, old) -> new Content());
  }

  @Override
  public void delete(String name) {
    files.remove(name);
  }

  @Override
  public void close() {}
}
