package org.shieldkv.internal.format;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.shieldkv.keys.KeySource;

/**
 * Reads the chunked layout for any number of threads at once. It caches no content, and a range of
 * up to 256 KiB is one read of the storage. It releases only authenticated bytes.
 */
public final class SharedChunkReader implements AutoCloseable {
  private static final int MAX_BATCH = 129;

  /** A thread's buffers serve all files, of which a server has thousands open. */
  private static final ThreadLocal<Buffers> BUFFERS = ThreadLocal.withInitial(Buffers::new);

  private static final class Buffers {
    byte[] content = {};
    byte[] stored = {};
  }

  private final FileKey key;
  private final long storedBytes;
  private final long length;

  /** Guards itself and {@link #key}. */
  private final Deque<ChunkCipher> idle = new ArrayDeque<>();

  private boolean closed;

  private SharedChunkReader(FileKey key, long storedBytes, long length) {
    this.key = key;
    this.storedBytes = storedBytes;
    this.length = length;
  }

  /** Opens a file of {@code storedBytes} whose {@code header} has been read. */
  public static SharedChunkReader open(
      FileName name, FileHeader header, long storedBytes, String store, KeySource keys) {
    long length =
        ClaimedLength.ofChunked(storedBytes)
            .orElseThrow(() -> new DamageException(name, storedBytes, "it was cut or extended"));
    return new SharedChunkReader(FileKey.unlock(name, header, store, keys), storedBytes, length);
  }

  public Token token() {
    return key.token();
  }

  /** It follows from the stored size. A read that reaches it authenticates it. */
  public long length() {
    return length;
  }

  /**
   * Fills {@code into} from {@code offset} on, or up to the end. After a failure, the position of
   * {@code into} is past the bytes that were good.
   */
  public void read(PositionedInput input, long offset, ByteBuffer into) throws IOException {
    long start = Math.min(offset, length);
    long end = Math.min(length, start + into.remaining());
    long last = (end == length ? end : end - 1) / Chunks.CONTENT_BYTES;
    ChunkCipher cipher = borrow();
    try {
      for (long index = start / Chunks.CONTENT_BYTES; index <= last; index += MAX_BATCH) {
        decrypt(input, cipher, index, (int) Math.min(MAX_BATCH, last - index + 1), start, into);
      }
    } finally {
      giveBack(cipher);
    }
  }

  @Override
  public void close() {
    synchronized (idle) {
      closed = true;
      key.close();
      idle.forEach(ChunkCipher::close);
      idle.clear();
    }
  }

  private void decrypt(
      PositionedInput input, ChunkCipher cipher, long first, int count, long start, ByteBuffer into)
      throws IOException {
    long position = Chunks.position(first);
    int wanted = (int) (Math.min(storedBytes, Chunks.position(first + count)) - position);
    Buffers buffers = BUFFERS.get();
    if (buffers.stored.length < count * Chunks.STORED_BYTES) {
      buffers.content = new byte[count * Chunks.CONTENT_BYTES];
      buffers.stored = new byte[count * Chunks.STORED_BYTES];
    }
    if (input.read(position, buffers.stored, 0, wanted) < wanted) {
      throw new DamageException(key.name(), position, "it was cut");
    }
    long offset = first * Chunks.CONTENT_BYTES;
    int bytes = (int) Math.min((long) count * Chunks.CONTENT_BYTES, length - offset);
    int good = cipher.open(first, count, bytes, buffers.stored, buffers.content);
    if (good > 0) {
      int skip = (int) Math.max(0, start - offset);
      into.put(
          buffers.content,
          skip,
          Math.min(into.remaining(), Math.min(bytes, good * Chunks.CONTENT_BYTES) - skip));
    }
    if (good < count) {
      throw new DamageException(
          key.name(), Chunks.position(first + good), "a chunk fails authentication");
    }
  }

  private ChunkCipher borrow() {
    synchronized (idle) {
      ChunkCipher cipher = idle.poll();
      return cipher == null ? key.newChunkCipher() : cipher;
    }
  }

  private void giveBack(ChunkCipher cipher) {
    synchronized (idle) {
      if (closed) {
        cipher.close();
      } else {
        idle.push(cipher);
      }
    }
  }
}
