package org.shieldkv.hadoop.internal;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.ByteBufferPositionedReadable;
import org.apache.hadoop.fs.ByteBufferReadable;
import org.apache.hadoop.fs.CanSetDropBehind;
import org.apache.hadoop.fs.CanSetReadahead;
import org.apache.hadoop.fs.CanUnbuffer;
import org.apache.hadoop.fs.FSExceptionMessages;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.util.functional.FunctionRaisingIOE;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.hadoop.internal.pins.ExpectedPins;
import org.shieldkv.hadoop.internal.pins.Pin;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;

/**
 * A file's content as a Hadoop stream. As on HDFS, it ends where the file did when it was opened,
 * and positioned reads run side by side.
 */
public final class ContentStream extends FSInputStream
    implements ByteBufferReadable,
        ByteBufferPositionedReadable,
        CanUnbuffer,
        CanSetReadahead,
        CanSetDropBehind,
        StreamCapabilities {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);
  private static final Set<String> CAPABILITIES =
      Set.of(READBYTEBUFFER, PREADBYTEBUFFER, UNBUFFER, READAHEAD, DROPBEHIND);

  /** Opens the file under its name, with the storage's checksums. */
  private final CheckedExceptions.Call<FileContent> loader;

  private volatile FileContent content;

  /** The content that was read without the storage's checksums, if any. */
  private final @Nullable FileContent unchecked;

  /** Other threads may still be reading these. */
  private final List<FileContent> earlier = new ArrayList<>();

  private volatile boolean closed;
  private boolean metFailure;

  /** That of the last read in sequence, in a log, until a seek has thrown it again. */
  private @Nullable IOException logFailure;

  private long position;

  /** Holds the bytes from {@link #position} on. */
  private ByteBuffer buffer = EMPTY;

  private ContentStream(
      CheckedExceptions.Call<FileContent> loader, FileContent content, boolean checked) {
    this.loader = loader;
    this.content = content;
    this.unchecked = checked ? null : content;
  }

  public static ContentStream open(Mount mount, Path path, boolean readsPlaintext)
      throws IOException {
    return of(() -> load(mount, mount.storage(), path, readsPlaintext));
  }

  /** Holds the file to {@code expected}, and not to the pin of its place. */
  public static ContentStream open(Mount mount, Path path, ExpectedPins expected)
      throws IOException {
    return of(() -> FileContent.of(StoredFile.open(mount.storage(), path), mount, false, expected));
  }

  /**
   * Does without the storage's checksums until it meets damage. With them, HDFS then finds a good
   * replica and reports the bad one.
   */
  public static ContentStream openWithoutChecksums(Mount mount, Path path, boolean readsPlaintext)
      throws IOException {
    try {
      FileContent content = load(mount, mount.storageWithoutChecksums(), path, readsPlaintext);
      return new ContentStream(
          () -> load(mount, mount.storage(), path, readsPlaintext), content, false);
    } catch (ShieldException e) {
      return open(mount, path, readsPlaintext);
    }
  }

  /** What a list would say of the file now. */
  public Pin pin() throws IOException {
    return CheckedExceptions.call(content::pin);
  }

  /** Empty for plaintext, and for a file without content. */
  public Optional<FileHeader> header() {
    return Optional.ofNullable(content.header);
  }

  public long length() throws IOException {
    return content.length();
  }

  @Override
  public synchronized int read() throws IOException {
    if (!fill()) {
      return -1;
    }
    position++;
    return Byte.toUnsignedInt(buffer.get());
  }

  @Override
  public int read(byte[] bytes, int from, int length) throws IOException {
    validatePositionedReadArgs(0, bytes, from, length);
    return read(ByteBuffer.wrap(bytes, from, length));
  }

  @Override
  public synchronized int read(ByteBuffer into) throws IOException {
    if (!into.hasRemaining()) {
      return 0;
    }
    if (!fill()) {
      return -1;
    }
    int count = Math.min(into.remaining(), buffer.remaining());
    into.put(buffer.array(), buffer.position(), count);
    buffer.position(buffer.position() + count);
    position += count;
    return count;
  }

  @Override
  public int read(long offset, byte[] bytes, int from, int length) throws IOException {
    validatePositionedReadArgs(offset, bytes, from, length);
    return read(offset, ByteBuffer.wrap(bytes, from, length));
  }

  @Override
  public int read(long offset, ByteBuffer into) throws IOException {
    if (offset < 0) {
      throw new EOFException(FSExceptionMessages.NEGATIVE_SEEK);
    }
    return into.hasRemaining() ? readAt(offset, into, false) : 0;
  }

  @Override
  public void readFully(long offset, ByteBuffer into) throws IOException {
    for (long at = offset; into.hasRemaining(); ) {
      int count = read(at, into);
      if (count < 0) {
        throw new EOFException(FSExceptionMessages.EOF_IN_READ_FULLY);
      }
      at += count;
    }
  }

  /**
   * HBase 2.5 takes any failure among an edit's cells for the end of the log, and seeks back to the
   * start of that edit. Only a failure of that seek reaches its caller.
   */
  @Override
  public synchronized void seek(long target) throws IOException {
    requireOpen();
    IOException failure = logFailure;
    logFailure = null;
    if (failure != null && target <= position) {
      throw failure;
    }
    long inBuffer = buffer.position() + (target - position);
    if (inBuffer >= 0 && inBuffer <= buffer.limit()) {
      buffer.position((int) inBuffer);
    } else if (target < 0 || target > content.length()) {
      throw new EOFException(
          target < 0
              ? FSExceptionMessages.NEGATIVE_SEEK
              : FSExceptionMessages.CANNOT_SEEK_PAST_EOF);
    } else {
      buffer.limit(0);
    }
    position = target;
  }

  @Override
  public synchronized long skip(long count) throws IOException {
    long skipped = Math.max(0, Math.min(count, content.length() - position));
    seek(position + skipped);
    return skipped;
  }

  @Override
  public synchronized long getPos() {
    return position;
  }

  /** HBase takes any failure for the end of a log if this is zero after it. */
  @Override
  public synchronized int available() throws IOException {
    requireOpen();
    return (int)
        Math.min(Integer.MAX_VALUE, Math.max(metFailure ? 1 : 0, content.length() - position));
  }

  @Override
  public boolean seekToNewSource(long target) {
    return false;
  }

  @Override
  public synchronized void unbuffer() {
    buffer = EMPTY;
    if (!closed) {
      content.stored.stream().unbuffer();
    }
  }

  @Override
  public void setReadahead(@Nullable Long bytes) throws IOException {
    if (content.stored.stream().hasCapability(READAHEAD)) {
      content.stored.stream().setReadahead(bytes);
    }
  }

  @Override
  public void setDropBehind(@Nullable Boolean drops) throws IOException {
    if (content.stored.stream().hasCapability(DROPBEHIND)) {
      content.stored.stream().setDropBehind(drops);
    }
  }

  @Override
  public boolean hasCapability(String capability) {
    return CAPABILITIES.contains(capability.toLowerCase(Locale.ROOT));
  }

  @Override
  public synchronized void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    buffer = EMPTY;
    earlier.forEach(IOUtils::closeStream);
    content.close();
  }

  private static ContentStream of(CheckedExceptions.Call<FileContent> loader) throws IOException {
    return new ContentStream(loader, CheckedExceptions.call(loader), true);
  }

  private static FileContent load(
      Mount mount, FileSystem storage, Path path, boolean readsPlaintext) throws IOException {
    FunctionRaisingIOE<ExpectedPins, FileContent> opener =
        expected -> {
          StoredFile stored =
              readsPlaintext
                  ? StoredFile.openLasting(storage, path)
                  : StoredFile.open(storage, path);
          return FileContent.of(stored, mount, readsPlaintext, expected);
        };
    return mount.names().open(path, opener);
  }

  private boolean fill() throws IOException {
    if (buffer.hasRemaining()) {
      return true;
    }
    if (buffer.capacity() == 0) {
      buffer = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, content.stored.size() + 1));
    }
    metFailure = true;
    logFailure = null;
    try {
      readAt(position, buffer.clear(), true);
    } catch (IOException e) {
      logFailure = header().filter(header -> header.layout() == Layout.LOG).isPresent() ? e : null;
      throw e;
    } finally {
      buffer.flip();
    }
    metFailure = false;
    return buffer.hasRemaining();
  }

  /** What lies before damage can be read; the next call then fails. */
  private int readAt(long offset, ByteBuffer into, boolean sequential) throws IOException {
    requireOpen();
    int start = into.position();
    FileContent tried = content;
    try {
      tried.read(offset, into, sequential);
    } catch (ShieldException e) {
      if (e.reason() == Reason.DAMAGED && reopen(tried, tried == unchecked)) {
        return readAt(offset, into.position(start), sequential);
      }
      if (into.position() == start) {
        throw CheckedExceptions.failure(e);
      }
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      if (!reopen(tried, false)) {
        throw e instanceof FileNotFoundException && !hasMoved() ? CheckedExceptions.failure(e) : e;
      }
      return readAt(offset, into.position(start), sequential);
    }
    return into.position() == start ? -1 : into.position() - start;
  }

  /**
   * Goes on in the copy that {@code shield rekey} has put in the file's place, since HDFS frees a
   * replaced file under its readers. Returns whether there is other content to try.
   */
  private synchronized boolean reopen(FileContent failed, boolean forChecksums) throws IOException {
    requireOpen();
    if (content != failed) {
      return true;
    }
    FileContent next;
    try {
      next = loader.run();
    } catch (IOException | ShieldException noBetter) {
      return false;
    }
    if (!next.replaces(failed)
        && !(forChecksums && next.pin().token().matches(failed.pin().token()))) {
      next.close();
      return false;
    }
    earlier.add(failed);
    content = next;
    return true;
  }

  /** HBase then looks in the archive, or takes it that another server has split the log. */
  private boolean hasMoved() {
    try {
      loader.run().close();
      return false;
    } catch (IOException | ShieldException e) {
      return e instanceof FileNotFoundException;
    }
  }

  private void requireOpen() throws IOException {
    if (closed) {
      throw new IOException(FSExceptionMessages.STREAM_IS_CLOSED);
    }
  }
}
