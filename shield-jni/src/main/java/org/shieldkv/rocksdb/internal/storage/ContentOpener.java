package org.shieldkv.rocksdb.internal.storage;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.PositionedInput;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.keys.KeySource;

/**
 * Reads files of one store from start to end. The key source stays the caller's.
 *
 * @param readsPlaintext whether an unencrypted file is taken as it is, or refused
 * @param pins what the files with these base names must be
 */
public record ContentOpener(
    String store,
    KeySource keys,
    boolean readsPlaintext,
    Volumes volumes,
    Map<String, FilePin> pins) {
  public ContentOpener(String store, KeySource keys, boolean readsPlaintext) {
    this(store, keys, readsPlaintext, Volumes.LOCAL, Map.of());
  }

  public ContentOpener pinnedBy(Map<String, FilePin> others) {
    return new ContentOpener(store, keys, readsPlaintext, volumes, others);
  }

  public InputStream open(Path file) throws IOException {
    Volume.Input input = volumes.of(file).open(file);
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
    FilePin pin = pins.get(String.valueOf(file.getFileName()).replace(".ldb", ".sst"));
    if (readsPlaintext
        && (pin == null || pin.allowsPlaintext())
        && Classification.of(input, file.toString()).kind() == Classification.Kind.PLAINTEXT) {
      return new ContentStream(input::read, file, pin, owned);
    }
    ShieldFile content = ShieldFile.open(input, file.toString(), store, keys);
    if (pin != null && content.token().filter(pin.token()::matches).isEmpty()) {
      content.close();
      throw changed(file);
    }
    return new ContentStream(
        content::read,
        file,
        pin,
        () -> {
          try (owned) {
            content.close();
          }
        });
  }

  private static ShieldException changed(Path file) {
    return FileErrors.damaged(
        file, "is not the whole file that the manifest pins. Restore it from a backup");
  }

  private interface Source {
    int read(long offset, byte[] buffer, int from, int length) throws IOException;
  }

  private static final class ContentStream extends InputStream {
    private final Source source;
    private final Path file;
    private final long minBytes;
    private final long maxBytes;
    private final Closeable owned;
    private long offset;

    ContentStream(Source source, Path file, @Nullable FilePin pin, Closeable owned) {
      this.source = source;
      this.file = file;
      this.minBytes = pin == null ? 0 : pin.length();
      this.maxBytes = pin != null && pin.isExact() ? minBytes : Long.MAX_VALUE;
      this.owned = owned;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int from, int length) throws IOException {
      int count =
          Math.max(0, source.read(offset, buffer, from, (int) Math.min(length, maxBytes - offset)));
      offset += count;
      if (count == 0 && length > 0 && offset < minBytes) {
        throw changed(file);
      }
      return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public void close() throws IOException {
      owned.close();
    }
  }
}
