package org.shieldkv.hadoop.internal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.hadoop.internal.pins.ExpectedPins;
import org.shieldkv.hadoop.internal.pins.Pin;
import org.shieldkv.internal.format.ClaimedLength;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.Classification.Kind;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.SharedChunkReader;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.format.Token;

/** What an open file holds. Thread-safe. Damage is a {@link ShieldException}. */
abstract class FileContent implements Closeable {
  final StoredFile stored;

  /** Null if it is plaintext or empty. */
  final @Nullable FileHeader header;

  private FileContent(StoredFile stored, @Nullable FileHeader header) {
    this.stored = stored;
    this.header = header;
  }

  /** Takes over {@code stored}, and closes it after a failure. */
  static FileContent of(
      StoredFile stored, Mount mount, boolean readsPlaintext, ExpectedPins expected)
      throws IOException {
    try {
      return open(stored, mount, readsPlaintext && !expected.isPinned(), expected);
    } catch (IOException | RuntimeException e) {
      CheckedExceptions.closeAfter(e, stored);
      throw e;
    }
  }

  /** Whether a file was written for a root in format 2, and so is read only where it is pinned. */
  static boolean isRooted(FileHeader header) {
    return header.version() == FileHeader.PINNED_VERSION && header.inheritsToken();
  }

  /** Never less than a reader would get, so that nothing takes damage for the end. */
  abstract long length() throws IOException;

  /** What a list would say of it now. */
  abstract Pin pin() throws IOException;

  /**
   * Fills {@code into}, unless the file ends first. After a failure, its position is past the bytes
   * that were good.
   *
   * @param sequential whether this is the stream's one sequential reader
   */
  abstract void read(long offset, ByteBuffer into, boolean sequential) throws IOException;

  /** Whether it is {@code old}, encrypted anew by {@code shield rekey} or {@code encrypt}. */
  final boolean replaces(FileContent old) throws IOException {
    return header != null
        && (old.header == null ? old.length() == length() : header.isCopyOf(old.header));
  }

  @Override
  public void close() throws IOException {
    stored.close();
  }

  private static FileContent open(
      StoredFile stored, Mount mount, boolean readsPlaintext, ExpectedPins expected)
      throws IOException {
    if (stored.size() < FileHeader.BYTES) {
      for (Pin pin : expected.pins()) {
        if (pin.kind() == Pin.Kind.NEW_FILE || (stored.size() == 0 && pin.isEmptyFile())) {
          return new Plain(stored, 0, pin);
        }
      }
    }
    if (expected.isPinned() && expected.pins().isEmpty()) {
      throw ExpectedPins.mismatch(stored.path(), "has no pin, so HBase has not put it there");
    }
    Classification found = stored.classify().orElse(null);
    if (found == null) {
      if (expected.isPinned()) {
        throw ExpectedPins.mismatch(stored.path(), "has been emptied");
      }
      return new Plain(stored, 0, Pin.closed(Token.random(), 0));
    }
    if (readsPlaintext && (found.kind() == Kind.PLAINTEXT || stored.size() == 0)) {
      return new Plain(stored, stored.size(), Pin.ofNothing());
    }
    FileHeader header = found.header().orElseThrow(() -> refusal(stored, found, expected));
    if (isRooted(header) && !expected.admitsRooted()) {
      throw ExpectedPins.mismatch(
          stored.path(),
          "was written in an HBase root in format 2, and is not where that has pinned it");
    }
    return header.layout() == Layout.CHUNKED
        ? Chunked.open(stored, header, mount, expected)
        : Log.open(stored, header, mount, expected);
  }

  private static ShieldException refusal(
      StoredFile stored, Classification found, ExpectedPins expected) {
    if (found.kind() != Kind.PLAINTEXT) {
      return found.refusal().orElseThrow();
    }
    return expected.isPinned()
        ? ExpectedPins.mismatch(stored.path(), "has been replaced by an unencrypted file")
        : new ShieldException(
            Reason.PLAINTEXT,
            stored.name()
                + " is not encrypted; to migrate, set shield.plaintext=read, and see docs/guides/hbase-migration.md");
  }

  /** The expected pin that has this token, or null if the file is not pinned. */
  private static @Nullable Pin match(StoredFile stored, ExpectedPins expected, Token token) {
    if (!expected.isPinned()) {
      return null;
    }
    for (Pin pin : expected.pins()) {
      if (pin.token().matches(token)) {
        return pin;
      }
    }
    throw ExpectedPins.mismatch(stored.path(), "is another file than the one that HBase put there");
  }

  private static ShieldException cut(StoredFile stored, long length, long least) {
    return ExpectedPins.mismatch(
        stored.path(), "has been cut to %s of its %s bytes".formatted(length, least));
  }

  private interface Source {
    /** Returns the count, which is not positive at the end. */
    int read(long offset, byte[] buffer, int from, int length) throws IOException;
  }

  /** Reads through an array, which {@code into} may lack. */
  private static void copy(Source source, long offset, ByteBuffer into) throws IOException {
    byte[] bytes = new byte[Math.min(into.remaining(), 64 << 10)];
    int start = into.position();
    for (int count = 1; count > 0 && into.hasRemaining(); ) {
      count =
          source.read(
              offset + into.position() - start, bytes, 0, Math.min(bytes.length, into.remaining()));
      into.put(bytes, 0, Math.max(0, count));
    }
  }

  /** Plaintext, or nothing. */
  private static final class Plain extends FileContent {
    private final long length;
    private final Pin pin;

    Plain(StoredFile stored, long length, Pin pin) {
      super(stored, null);
      this.length = length;
      this.pin = pin;
    }

    @Override
    long length() {
      return length;
    }

    @Override
    Pin pin() {
      return pin;
    }

    @Override
    void read(long offset, ByteBuffer into, boolean sequential) throws IOException {
      if (offset < length) {
        copy((sequential ? stored.streaming() : stored)::read, offset, into);
      }
    }
  }

  private static final class Chunked extends FileContent {
    private final SharedChunkReader chunks;

    private Chunked(StoredFile stored, FileHeader header, SharedChunkReader chunks) {
      super(stored, header);
      this.chunks = chunks;
    }

    static FileContent open(
        StoredFile stored, FileHeader header, Mount mount, ExpectedPins expected)
        throws IOException {
      Optional<Pin> unfinished =
          expected.pins().stream().filter(pin -> pin.kind() == Pin.Kind.NEW_FILE).findAny();
      if (unfinished.isPresent() && ClaimedLength.ofChunked(stored.size()).isEmpty()) {
        return new Plain(stored, 0, unfinished.get());
      }
      SharedChunkReader chunks =
          SharedChunkReader.open(
              stored.name(), header, stored.size(), mount.settings().store(), mount.keys());
      boolean isTaken = false;
      try {
        Pin pin = match(stored, expected, chunks.token());
        if (pin != null && pin.kind() == Pin.Kind.NEW_FILE && !isWhole(stored, chunks)) {
          return new Plain(stored, 0, pin);
        }
        if (pin != null && chunks.length() < pin.length()) {
          throw cut(stored, chunks.length(), pin.length());
        }
        isTaken = true;
        return new Chunked(stored, header, chunks);
      } finally {
        if (!isTaken) {
          chunks.close();
        }
      }
    }

    private static boolean isWhole(StoredFile stored, SharedChunkReader chunks) throws IOException {
      try {
        chunks.read(stored, chunks.length(), ByteBuffer.allocate(1));
        return true;
      } catch (ShieldException lastChunkIsBad) {
        return false;
      }
    }

    @Override
    long length() {
      return chunks.length();
    }

    @Override
    Pin pin() {
      return Pin.closed(chunks.token(), length());
    }

    @Override
    void read(long offset, ByteBuffer into, boolean sequential) throws IOException {
      chunks.read(sequential ? stored.streaming() : stored, offset, into);
    }

    @Override
    public void close() throws IOException {
      chunks.close();
      super.close();
    }
  }

  private static final class Log extends FileContent {
    private final ShieldFile file;
    private final OptionalLong sealed;
    private long length = -1;
    private boolean isDamaged;

    /** The storage may show a reader less than it did when the file was opened. */
    private long least;

    private Log(StoredFile stored, FileHeader header, ShieldFile file) throws IOException {
      super(stored, header);
      this.file = file;
      this.sealed = file.sealedLength();
      this.least = sealed.orElse(0);
    }

    static FileContent open(
        StoredFile stored, FileHeader header, Mount mount, ExpectedPins expected)
        throws IOException {
      ShieldFile file = mount.decrypt(stored);
      boolean isTaken = false;
      try {
        Pin pin = match(stored, expected, file.token().orElseThrow());
        Log log = new Log(stored, header, file);
        if (pin == null) {
          if (header.version() == FileHeader.PINNED_VERSION
              && log.sealed.isEmpty()
              && file.firstSyncedLength().isEmpty()) {
            throw new ShieldException(
                Reason.DAMAGED, stored.name() + " has been cut, or its writer has not finished it");
          }
        } else if (pin.kind() == Pin.Kind.NEW_FILE) {
          OptionalLong flushed = file.firstSyncedLength();
          if (flushed.isEmpty()) {
            return new Plain(stored, 0, pin);
          }
          if (log.length() > flushed.getAsLong()) {
            throw ExpectedPins.mismatch(stored.path(), "is newer than the list of its folder");
          }
        } else if (log.length() < pin.length()) {
          throw cut(stored, log.length(), pin.length());
        } else {
          log.least = Math.max(pin.length(), log.isDamaged ? 0 : log.length());
        }
        isTaken = true;
        return log;
      } finally {
        if (!isTaken) {
          file.close();
        }
      }
    }

    @Override
    synchronized long length() throws IOException {
      if (length < 0) {
        try {
          length = sealed.isPresent() ? sealed.getAsLong() : file.length();
        } catch (ShieldException damaged) {
          isDamaged = true;
          length = stored.size();
        }
      }
      return length;
    }

    @Override
    synchronized Pin pin() throws IOException {
      long found = length();
      return new Pin(
          sealed.isPresent() ? Pin.Kind.CLOSED_FILE : Pin.Kind.OPEN_FILE,
          file.token().orElseThrow(),
          isDamaged ? least : found);
    }

    @Override
    synchronized void read(long offset, ByteBuffer into, boolean sequential) throws IOException {
      int start = into.position();
      copy(file::read, offset, into);
      long end = offset + into.position() - start;
      if (into.hasRemaining() && end < least) {
        throw cut(stored, end, least);
      }
    }

    @Override
    public synchronized void close() throws IOException {
      file.close();
      super.close();
    }
  }
}
