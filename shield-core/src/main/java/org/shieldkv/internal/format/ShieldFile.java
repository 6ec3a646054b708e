package org.shieldkv.internal.format;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.Verification.Damage;
import org.shieldkv.keys.KeySource;

/** The content of any SHIELD file, for one thread. It releases only authenticated bytes. */
public final class ShieldFile implements Closeable {
  private final FileName name;
  private final @Nullable FileKey key;
  private final ContentReader content;
  private final Closeable owned;
  private boolean closed;

  private ShieldFile(FileName name, @Nullable FileKey key, ContentReader content, Closeable owned) {
    this.name = name;
    this.key = key;
    this.content = content;
    this.owned = owned;
  }

  public static ShieldFile open(Path file, String store, KeySource keys) throws IOException {
    ChannelFile input = ChannelFile.forReading(file);
    try {
      return open(input, new FileName(file.toString()), store, keys, input);
    } catch (IOException | RuntimeException e) {
      input.close();
      throw e;
    }
  }

  /** Opens the file that is known as {@code path}. The input stays the caller's to close. */
  public static ShieldFile open(PositionedInput input, String path, String store, KeySource keys)
      throws IOException {
    return open(input, new FileName(path), store, keys);
  }

  public static ShieldFile open(PositionedInput input, FileName name, String store, KeySource keys)
      throws IOException {
    return open(input, name, store, keys, () -> {});
  }

  private static ShieldFile open(
      PositionedInput input, FileName name, String store, KeySource keys, Closeable owned)
      throws IOException {
    FileHeader header = Classification.readHeader(input, name).orElse(null);
    if (header == null) {
      return new ShieldFile(name, null, new UnfinishedLog(input), owned);
    }
    FileKey key = FileKey.unlock(name, header, store, keys);
    try {
      ContentReader content =
          header.layout() == Layout.LOG ? new LogReader(input, key) : new ChunkedReader(input, key);
      return new ShieldFile(name, key, content, owned);
    } catch (IOException | RuntimeException e) {
      key.close();
      throw e;
    }
  }

  /**
   * Authenticates every byte. Damage is reported, also in the header; a file that cannot be judged
   * (plaintext, a newer format, no key) is a {@link ShieldException}.
   */
  public static Verification verify(Path file, String store, KeySource keys) throws IOException {
    try (ChannelFile input = ChannelFile.forReading(file)) {
      return verify(input, file.toString(), store, keys);
    }
  }

  /** Like {@link #verify(Path, String, KeySource)}, for the file known as {@code path}. */
  public static Verification verify(
      PositionedInput input, String path, String store, KeySource keys) throws IOException {
    return verify(input, new FileName(path), store, keys);
  }

  public static Verification verify(
      PositionedInput input, FileName name, String store, KeySource keys) throws IOException {
    try (ShieldFile file = open(input, name, store, keys)) {
      return file.content.verify();
    } catch (DamageException e) {
      return new Verification(0, List.of(Damage.of(e)), false, 0);
    }
  }

  /** The authentic header, or nothing for an unfinished log, which is empty. */
  public Optional<FileHeader> header() {
    return Optional.ofNullable(key).map(FileKey::header);
  }

  /** Nothing for an unfinished log. */
  public Optional<Token> token() {
    return Optional.ofNullable(key).map(FileKey::token);
  }

  /** The content's length now. Of a log that is not sealed, this reads the unsynced part. */
  public long length() throws IOException {
    requireOpen();
    return content.length();
  }

  /** The length of a log that ends in a seal. */
  public OptionalLong sealedLength() throws IOException {
    requireOpen();
    return content.sealedLength();
  }

  /** A log's length at the first mark or seal that claims a sync. It reads up to there. */
  public OptionalLong firstSyncedLength() throws IOException {
    requireOpen();
    return content.firstSyncedLength();
  }

  /**
   * Reads up to {@code length} bytes at a logical offset, and at least one if any were asked for.
   * Returns -1 at or past the end, which for a growing log may not be final. Everything before a
   * damaged chunk or frame can be read.
   */
  public int read(long offset, byte[] buffer, int from, int length) throws IOException {
    Objects.checkFromIndexSize(from, length, buffer.length);
    if (offset < 0) {
      throw new IllegalArgumentException("Negative offset " + offset);
    }
    requireOpen();
    return length == 0 ? 0 : content.read(offset, buffer, from, length);
  }

  /** The content from its start. Closing the stream leaves this file open. */
  public InputStream newInputStream() {
    return new InputStream() {
      private long offset;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] buffer, int from, int length) throws IOException {
        int count = ShieldFile.this.read(offset, buffer, from, length);
        offset += Math.max(count, 0);
        return count;
      }
    };
  }

  @Override
  public void close() throws IOException {
    closed = true;
    if (key != null) {
      key.close();
    }
    owned.close();
  }

  private void requireOpen() {
    if (closed) {
      throw new ShieldException(Reason.CLOSED, name + " was used after it was closed");
    }
  }

  private record UnfinishedLog(PositionedInput input) implements ContentReader {
    @Override
    public int read(long offset, byte[] buffer, int from, int length) {
      return -1;
    }

    @Override
    public long length() {
      return 0;
    }

    @Override
    public Verification verify() throws IOException {
      return new Verification(0, List.of(), false, LogReader.countNonZero(input, 0));
    }
  }
}
