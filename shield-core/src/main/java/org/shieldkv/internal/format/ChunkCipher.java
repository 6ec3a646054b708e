package org.shieldkv.internal.format;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;

/**
 * Encrypts and decrypts runs of one file's chunks, for one thread. A run is {@code count} chunks
 * from the index {@code first} on, which hold {@code length} bytes and start at the start of both
 * arrays. Only its last chunk may be short, and that one then ends the file.
 */
public final class ChunkCipher implements AutoCloseable {
  private static final byte[] NONE = {};

  /** The same ciphers from a faster library than the JDK. Thread-safe. */
  public interface Accelerator {
    /**
     * Returns how many chunks it has done, or a negative number if it could not start. It stops at
     * a chunk that fails authentication, and releases nothing of it.
     */
    int run(
        boolean seals,
        boolean gcm,
        byte[] key,
        long first,
        int count,
        int length,
        byte[] content,
        byte[] stored);
  }

  private static volatile @Nullable Accelerator accelerator;

  private final Cipher cipher;
  private final byte[] key;
  private @Nullable Aead jdk;
  private boolean closed;

  /** Copies {@code key}. */
  ChunkCipher(Cipher cipher, byte[] key) {
    this.cipher = cipher;
    this.key = key.clone();
  }

  /** All files of this class loader use it from now on, also those that are open. */
  public static void accelerateWith(@Nullable Accelerator faster) {
    accelerator = faster;
  }

  void seal(long first, int count, int length, byte[] content, byte[] stored) {
    if (run(true, first, count, length, content, stored) < count) {
      throw new ShieldException(Reason.UNSUPPORTED, "The native cipher failed to encrypt");
    }
  }

  /** Returns how many chunks are authentic, up to the first that is not. */
  int open(long first, int count, int length, byte[] stored, byte[] content) {
    return run(false, first, count, length, content, stored);
  }

  @Override
  public void close() {
    closed = true;
    Arrays.fill(key, (byte) 0);
    if (jdk != null) {
      jdk.close();
    }
  }

  private int run(boolean seals, long first, int count, int length, byte[] content, byte[] stored) {
    if (closed) {
      throw new ShieldException(Reason.CLOSED, "A cipher was used after its key was wiped");
    }
    // Native code relies on these.
    Objects.checkIndex(length - (count - 1L) * Chunks.CONTENT_BYTES, Chunks.CONTENT_BYTES + 1L);
    Objects.checkFromIndexSize(0, length, content.length);
    Objects.checkFromIndexSize(length, count * (long) Aead.TAG_BYTES, stored.length);
    Accelerator faster = accelerator;
    int done =
        faster == null
            ? -1
            : faster.run(
                seals, cipher == Cipher.AES_256_GCM, key, first, count, length, content, stored);
    return done >= 0 ? done : runInJdk(seals, first, count, length, content, stored);
  }

  private int runInJdk(
      boolean seals, long first, int count, int length, byte[] content, byte[] stored) {
    if (jdk == null) {
      jdk = new Aead(cipher, key);
    }
    for (int i = 0; i < count; i++) {
      int plain = i * Chunks.CONTENT_BYTES;
      int sealed = i * Chunks.STORED_BYTES;
      int bytes = Math.min(Chunks.CONTENT_BYTES, length - plain);
      byte[] nonce = Chunks.nonce(first + i, bytes < Chunks.CONTENT_BYTES);
      if (seals) {
        jdk.seal(nonce, NONE, content, plain, bytes, stored, sealed);
      } else if (!jdk.open(nonce, NONE, stored, sealed, bytes, content, plain)) {
        return i;
      }
    }
    return count;
  }
}
