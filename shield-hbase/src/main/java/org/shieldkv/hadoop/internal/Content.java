package org.shieldkv.hadoop.internal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.Classification.Kind;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.SharedChunkReader;
import org.shieldkv.internal.format.ShieldFile;

/** What an open file holds. Thread-safe. Damage is a {@link ShieldException}. */
abstract class Content implements Closeable {
  final StoredFile stored;

  private Content(StoredFile stored) {
    this.stored = stored;
  }

  /** Takes over {@code stored}, and closes it after a failure. */
  static Content of(StoredFile stored, Mount mount, boolean readsPlaintext) throws IOException {
    try {
      Classification found = stored.classify().orElse(null);
      if (found == null) {
        return new Plain(stored, 0);
      }
      if (readsPlaintext && (found.kind() == Kind.PLAINTEXT || stored.size() == 0)) {
        return new Plain(stored, stored.size());
      }
      FileHeader header = found.header().orElseThrow(() -> refusal(stored, found));
      String store = mount.settings().store();
      return header.layout() == Layout.CHUNKED
          ? new Chunked(
              stored,
              SharedChunkReader.open(stored.name(), header, stored.size(), store, mount.keys()))
          : new Log(stored, ShieldFile.open(stored, stored.name(), store, mount.keys()));
    } catch (IOException | RuntimeException e) {
      Checked.closeAfter(e, stored);
      throw e;
    }
  }

  /** Never less than a reader would get, so that nothing takes damage for the end. */
  abstract long length() throws IOException;

  /**
   * Fills {@code into}, unless the file ends first. After a failure, its position is past the bytes
   * that were good.
   *
   * @param straightOn whether this is the stream's one sequential reader
   */
  abstract void read(long offset, ByteBuffer into, boolean straightOn) throws IOException;

  @Override
  public void close() throws IOException {
    stored.close();
  }

  private static ShieldException refusal(StoredFile stored, Classification found) {
    return found.kind() == Kind.PLAINTEXT
        ? new ShieldException(
            Reason.PLAINTEXT,
            stored.name()
                + " is not encrypted; to migrate, set shield.plaintext=read, and see docs/hbase.md")
        : found.refusal().orElseThrow();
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

  private static final class Plain extends Content {
    private final long length;

    Plain(StoredFile stored, long length) {
      super(stored);
      this.length = length;
    }

    @Override
    long length() {
      return length;
    }

    @Override
    void read(long offset, ByteBuffer into, boolean straightOn) throws IOException {
      if (offset < length) {
        copy((straightOn ? stored.streaming() : stored)::read, offset, into);
      }
    }
  }

  private static final class Chunked extends Content {
    private final SharedChunkReader chunks;

    Chunked(StoredFile stored, SharedChunkReader chunks) {
      super(stored);
      this.chunks = chunks;
    }

    @Override
    long length() {
      return chunks.length();
    }

    @Override
    void read(long offset, ByteBuffer into, boolean straightOn) throws IOException {
      chunks.read(straightOn ? stored.streaming() : stored, offset, into);
    }

    @Override
    public void close() throws IOException {
      chunks.close();
      super.close();
    }
  }

  private static final class Log extends Content {
    private final ShieldFile file;
    private long length = -1;

    Log(StoredFile stored, ShieldFile file) {
      super(stored);
      this.file = file;
    }

    @Override
    synchronized long length() throws IOException {
      if (length < 0) {
        try {
          length = file.length();
        } catch (ShieldException damaged) {
          length = stored.size();
        }
      }
      return length;
    }

    @Override
    synchronized void read(long offset, ByteBuffer into, boolean straightOn) throws IOException {
      copy(file::read, offset, into);
    }

    @Override
    public synchronized void close() throws IOException {
      file.close();
      super.close();
    }
  }
}
