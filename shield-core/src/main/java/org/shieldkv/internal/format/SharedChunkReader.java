package org.shieldkv.internal.format;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.keys.KeySource;

/**
 * Reads the chunked layout for any number of threads at once. It keeps no content, and a range of
 * up to 256 KiB is one read of the storage. It releases only authenticated bytes.
 */
public final class SharedChunkReader implements AutoCloseable {
  private static final int MAX_BATCH = 129;
  private static final byte[] NONE = {};

  /** A thread's buffers serve all files, of which a server has thousands open. */
  private static final ThreadLocal<Buffers> BUFFERS = ThreadLocal.withInitial(Buffers::new);

  private static final class Buffers {
    final byte[] chunk = new byte[Chunks.CONTENT_BYTES];
    byte[] stored = {};
  }

  private final FileKey key;
  private final long storedBytes;
  private final long length;

  /** Guards itself and {@link #key}. */
  private final Deque<Aead> idle = new ArrayDeque<>();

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
    Aead cipher = borrow();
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
      idle.forEach(Aead::close);
      idle.clear();
    }
  }

  private void decrypt(
      PositionedInput input, Aead cipher, long first, int count, long start, ByteBuffer into)
      throws IOException {
    long position = Chunks.position(first);
    int wanted = (int) (Math.min(storedBytes, Chunks.position(first + count)) - position);
    Buffers buffers = BUFFERS.get();
    if (buffers.stored.length < wanted) {
      buffers.stored = new byte[count * Chunks.STORED_BYTES];
    }
    if (input.read(position, buffers.stored, 0, wanted) < wanted) {
      throw new DamageException(key.name(), position, "it was cut");
    }
    for (int i = 0; i < count; i++) {
      long chunkStart = (first + i) * Chunks.CONTENT_BYTES;
      int bytes = (int) Math.min(Chunks.CONTENT_BYTES, length - chunkStart);
      byte[] nonce = Chunks.nonce(first + i, bytes < Chunks.CONTENT_BYTES);
      int at = i * Chunks.STORED_BYTES;
      if (!cipher.open(nonce, NONE, buffers.stored, at, bytes, buffers.chunk)) {
        throw new DamageException(key.name(), position + at, "a chunk fails authentication");
      }
      int skip = (int) Math.max(0, start - chunkStart);
      into.put(buffers.chunk, skip, Math.min(into.remaining(), bytes - skip));
    }
  }

  private Aead borrow() {
    synchronized (idle) {
      Aead cipher = idle.poll();
      return cipher == null ? key.newChunkCipher() : cipher;
    }
  }

  private void giveBack(Aead cipher) {
    synchronized (idle) {
      if (closed) {
        cipher.close();
      } else {
        idle.push(cipher);
      }
    }
  }
}
