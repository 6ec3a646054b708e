package org.shieldkv.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.shieldkv.Cipher;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** The key, store and content that vectors.txt defines. */
final class Samples {
  static final String STORE = "vectors";
  static final KeyId KEY_ID = KeyId.of("vector-key".getBytes(UTF_8));

  static final KeySource KEYS =
      new KeySource() {
        @Override
        public DataKey issue(String store) {
          return new DataKey(KEY_ID, counting().apply(DataKey.BYTES));
        }

        @Override
        public DataKey resolve(String store, KeyId id) {
          if (!id.equals(KEY_ID)) {
            throw new IllegalArgumentException("Unknown key");
          }
          return issue(store);
        }
      };

  private Samples() {}

  static IntFunction<byte[]> counting() {
    AtomicInteger next = new AtomicInteger();
    return count -> {
      byte[] bytes = new byte[count];
      for (int i = 0; i < count; i++) {
        bytes[i] = (byte) next.getAndIncrement();
      }
      return bytes;
    };
  }

  static byte[] content(long offset, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) (31 * (offset + i) + (offset + i) / 251);
    }
    return bytes;
  }

  /** Appends the next {@code length} bytes of the content. */
  static void grow(LogWriter log, int length) throws IOException {
    log.append(content(log.length(), length), 0, length);
  }

  /** A finished log with one append of each length. */
  static MemoryFile log(String path, int... appends) throws IOException {
    MemoryFile file = new MemoryFile(path);
    try (LogWriter log = file.createLog()) {
      for (int length : appends) {
        grow(log, length);
      }
      log.finish();
    }
    return file;
  }

  static MemoryFile chunked(Cipher cipher, int length) throws IOException {
    MemoryFile file = new MemoryFile("000001.sst");
    try (ChunkedWriter writer = file.createChunked(cipher)) {
      writer.append(content(0, length), 0, length);
      writer.finish();
    }
    return file;
  }

  /** Reads at {@code offset} until {@code length} bytes or the end. */
  static byte[] readAt(ShieldFile file, long offset, int length) throws IOException {
    byte[] bytes = new byte[length];
    int done = 0;
    while (done < length) {
      int count = file.read(offset + done, bytes, done, length - done);
      if (count < 0) {
        break;
      }
      done += count;
    }
    return Arrays.copyOf(bytes, done);
  }
}
