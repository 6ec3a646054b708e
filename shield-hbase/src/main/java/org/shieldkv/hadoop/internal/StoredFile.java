package org.shieldkv.hadoop.internal;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.hadoop.internal.pins.PinStorage;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileName;
import org.shieldkv.internal.format.PositionedInput;

/** The stored bytes of a file, as far as they went when it was opened. Thread-safe. */
public final class StoredFile implements PositionedInput, Closeable {
  /** Most of HBase's small files then take one read. */
  private static final int HEAD_BYTES = 2048;

  private final Path path;
  private final FSDataInputStream in;
  private final long size;
  private volatile byte @Nullable [] head;

  private StoredFile(Path path, FSDataInputStream in, long size) {
    this.path = path;
    this.in = in;
    this.size = size;
  }

  public static StoredFile open(FileSystem storage, Path path) throws IOException {
    return of(storage, path, storage.open(path));
  }

  /** It never goes on in a file that has replaced this one, which plaintext would not show. */
  static StoredFile openLasting(FileSystem storage, Path path) throws IOException {
    FileStatus status = storage.getFileStatus(path);
    try {
      return of(storage, path, storage.open(PinStorage.lastingPath(status)));
    } catch (FileNotFoundException routersKnowNoIds) {
      return open(storage, path);
    }
  }

  private static StoredFile of(FileSystem storage, Path path, FSDataInputStream in)
      throws IOException {
    try {
      // The NameNode learns the length of a block only when that is finished.
      long size =
          in instanceof HdfsDataInputStream hdfs
              ? hdfs.getVisibleLength()
              : storage.getFileStatus(path).getLen();
      return new StoredFile(path, in, size);
    } catch (IOException | RuntimeException e) {
      CheckedExceptions.closeAfter(e, in);
      throw e;
    }
  }

  /** Empty for a file without content: one that ends in its header, unless it is write-once. */
  public Optional<Classification> classify() throws IOException {
    return !FileNames.isWriteOnce(path) && Classification.endsInHeader(this)
        ? Optional.empty()
        : Optional.of(Classification.of(this, name()));
  }

  Path path() {
    return path;
  }

  public FileName name() {
    return new FileName(path.toString(), false);
  }

  /** For hints and statistics. */
  FSDataInputStream stream() {
    return in;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public int read(long position, byte[] buffer, int from, int length) throws IOException {
    int count = available(position, length);
    if (count > 0 && position + count <= HEAD_BYTES) {
      System.arraycopy(head(), (int) position, buffer, from, count);
    } else if (count > 0) {
      fetch(() -> in.readFully(position, buffer, from, count));
    }
    return count;
  }

  /** A view for one sequential reader, for which the storage reads ahead. */
  public PositionedInput streaming() {
    return new PositionedInput() {
      @Override
      public int read(long position, byte[] buffer, int from, int length) throws IOException {
        int count = available(position, length);
        if (count > 0) {
          fetch(
              () -> {
                in.seek(position);
                in.readFully(buffer, from, count);
              });
        }
        return count;
      }

      @Override
      public long size() {
        return size;
      }
    };
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private int available(long position, int length) {
    return (int) Math.max(0, Math.min(length, size - position));
  }

  private byte[] head() throws IOException {
    byte[] known = head;
    if (known != null) {
      return known;
    }
    byte[] bytes = new byte[available(0, HEAD_BYTES)];
    fetch(() -> in.readFully(0, bytes));
    head = bytes;
    return bytes;
  }

  /** To HBase an EOFException, or any failure that speaks of one, is the proper end of a log. */
  private void fetch(CheckedExceptions.Action read) throws IOException {
    try {
      read.run();
    } catch (IOException e) {
      if (CheckedExceptions.looksLikeEof(e)
          || (String.valueOf(e.getMessage()).contains("EOF")
              && !(e instanceof FileNotFoundException))) {
        throw CheckedExceptions.failure(name() + " ends before its stated length", e);
      }
      throw e;
    }
  }
}
