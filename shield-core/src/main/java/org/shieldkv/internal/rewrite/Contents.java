package org.shieldkv.internal.rewrite;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.shieldkv.internal.format.ChannelFile;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.PositionedInput;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.keys.KeySource;

/**
 * Reads files of one store from start to end. The key source stays the caller's.
 *
 * @param readsPlaintext whether an unencrypted file is taken as it is, or refused
 */
public record Contents(String store, KeySource keys, boolean readsPlaintext) {
  public InputStream open(Path file) throws IOException {
    ChannelFile input = ChannelFile.forReading(file);
    try {
      return open(input, file, input);
    } catch (IOException | RuntimeException e) {
      input.close();
      throw e;
    }
  }

  /** The first {@code maxBytes} of the content, or all of it. */
  public byte[] readStart(Path file, int maxBytes) throws IOException {
    try (InputStream content = open(file)) {
      return content.readNBytes(maxBytes);
    }
  }

  // One descriptor serves throughout, because the name may be given to another file at any time.
  InputStream open(PositionedInput input, Path file, Closeable owned) throws IOException {
    if (readsPlaintext
        && Classification.of(input, file.toString()).kind() == Classification.Kind.PLAINTEXT) {
      return new Sequence(input::read, owned);
    }
    ShieldFile content = ShieldFile.open(input, file.toString(), store, keys);
    return new Sequence(
        content::read,
        () -> {
          try (owned) {
            content.close();
          }
        });
  }

  private interface Source {
    int read(long offset, byte[] buffer, int from, int length) throws IOException;
  }

  private static final class Sequence extends InputStream {
    private final Source source;
    private final Closeable owned;
    private long offset;

    Sequence(Source source, Closeable owned) {
      this.source = source;
      this.owned = owned;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int from, int length) throws IOException {
      int count = Math.max(0, source.read(offset, buffer, from, length));
      offset += count;
      return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public void close() throws IOException {
      owned.close();
    }
  }
}
