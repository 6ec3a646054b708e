package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.CanSetDropBehind;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.Syncable;
import org.jspecify.annotations.Nullable;
import org.shieldkv.hadoop.internal.Rewriter.Form;
import org.shieldkv.hadoop.internal.pins.Pin;
import org.shieldkv.hadoop.internal.pins.WriterPin;
import org.shieldkv.internal.format.ChunkedWriter;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.LogWriter;
import org.shieldkv.internal.format.NewFile;
import org.shieldkv.internal.format.Token;

/** Writes a file. After a failure it takes nothing more, and is never sealed. Thread-safe. */
public abstract class EncryptingStream extends OutputStream
    implements Syncable, StreamCapabilities, CanSetDropBehind {
  /** The note by which a server in a root of format 1 shows that it can also keep lists. */
  public static final byte KNOWS_FORMAT_2 = 9;

  final StoredOutput stored;

  /** Null for a copy, which its maker pins, and for a log that is continued. */
  final @Nullable WriterPin writing;

  private final Token token;
  private long length;
  private boolean failed;
  private boolean closed;

  private EncryptingStream(StoredOutput stored, @Nullable WriterPin writing, Token token) {
    this.token = token;
    this.stored = stored;
    this.writing = writing;
  }

  /** Gets a key, and only then has {@code creator} make the stored file. */
  public static EncryptingStream create(
      Mount mount, Path path, WriterPin writing, CheckedExceptions.Call<FSDataOutputStream> creator)
      throws IOException {
    // Only a log gains from version 2 outside a root: it must then end in a seal, or be flushed.
    boolean isNew =
        writing.rootedToken().isPresent()
            || !(writing.isInOldRoot() || FileNames.isWriteOnce(path));
    int version = isNew ? FileHeader.PINNED_VERSION : 1;
    Form form =
        new Form(FileNames.isWriteOnce(path), Optional.empty(), writing.rootedToken(), version);
    return start(mount, path, form, writing, creator);
  }

  /** The same for a copy that will be moved to its place. */
  static EncryptingStream start(
      Mount mount,
      Path path,
      Form form,
      @Nullable WriterPin writing,
      CheckedExceptions.Call<FSDataOutputStream> creator)
      throws IOException {
    NewFile file =
        new NewFile(
            path.toString(),
            mount.settings().store(),
            mount.settings().cipher(),
            form.original(),
            form.token(),
            form.version());
    StoredOutput stored = new StoredOutput();
    EncryptingStream stream =
        CheckedExceptions.call(
            () ->
                form.isChunked()
                    ? new Chunked(stored, writing, ChunkedWriter.create(stored, file, mount.keys()))
                    : new Log(stored, writing, LogWriter.create(stored, file, mount.keys())));
    try {
      if (writing != null) {
        CheckedExceptions.run(() -> writing.begin(stream.token));
      }
      stored.attach(creator.run());
    } catch (IOException | RuntimeException e) {
      stream.wipe();
      throw e;
    }
    return stream;
  }

  /** Continues a log, of which {@code out} is the end. It closes {@code out} after a failure. */
  public static EncryptingStream append(Mount mount, Path path, FSDataOutputStream out)
      throws IOException {
    try (StoredFile file = StoredFile.open(mount.storage(), path)) {
      if (file.size() == 0 && !FileNames.isWriteOnce(path)) {
        WriterPin writing = CheckedExceptions.call(() -> mount.names().create(path, true, false));
        return create(mount, path, writing, () -> out);
      }
      // Closing it again would make a cut look like its end.
      ContentStream.open(mount, path, false).close();
      StoredOutput stored = new StoredOutput();
      stored.attach(out);
      String store = mount.settings().store();
      return CheckedExceptions.call(
          () ->
              new Log(
                  stored, null, LogWriter.reopen(file, stored, file.name(), store, mount.keys())));
    } catch (IOException | RuntimeException e) {
      CheckedExceptions.closeAfter(e, out);
      throw e;
    }
  }

  /** The content's length when this stream was opened. */
  public long start() {
    return 0;
  }

  @Override
  public final void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public final void write(byte[] bytes, int from, int length) throws IOException {
    Objects.checkFromIndexSize(from, length, bytes.length);
    attempt(
        () -> {
          add(bytes, from, length);
          this.length += length;
        });
  }

  @Override
  public final void setDropBehind(@Nullable Boolean drops) throws IOException {
    if (stored.stream().hasCapability(DROPBEHIND)) {
      stored.stream().setDropBehind(drops);
    }
  }

  @Override
  public final void close() throws IOException {
    CheckedExceptions.runOnExisting(() -> close(false));
  }

  /** Closing a file on HDFS does not wait for the devices. This does. */
  final void closeDurably() throws IOException {
    CheckedExceptions.runOnExisting(() -> close(true));
  }

  private synchronized void close(boolean durably) throws IOException {
    if (closed) {
      return;
    }
    try (FSDataOutputStream out = stored.stream()) {
      attempt(this::finish);
      if (durably
          || (writing != null && writing.isListed() && length > 0 && hasCapability(HSYNC))) {
        out.hsync();
      }
    } finally {
      closed = true;
      wipe();
    }
    if (writing != null) {
      writing.closed(length);
    }
  }

  /** Of the closed file. */
  final synchronized Pin pin() {
    return Pin.closed(token, length);
  }

  abstract void add(byte[] bytes, int from, int length) throws IOException;

  abstract void finish() throws IOException;

  abstract void wipe();

  final synchronized void attempt(CheckedExceptions.Action write) throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    if (failed) {
      throw new IOException("An earlier write to this file failed");
    }
    failed = true;
    CheckedExceptions.runOnExisting(write);
    failed = false;
  }

  private static final class Chunked extends EncryptingStream {
    private final ChunkedWriter writer;

    Chunked(StoredOutput stored, @Nullable WriterPin writing, ChunkedWriter writer) {
      super(stored, writing, writer.token());
      this.writer = writer;
    }

    @Override
    void add(byte[] bytes, int from, int length) throws IOException {
      writer.append(bytes, from, length);
    }

    @Override
    void finish() throws IOException {
      writer.finish();
    }

    @Override
    void wipe() {
      writer.close();
    }

    @Override
    public void hflush() throws IOException {
      throw new IOException(
          "A file that is named like an HFile can be read only once it is closed");
    }

    @Override
    public void hsync() throws IOException {
      hflush();
    }

    @Override
    public boolean hasCapability(String capability) {
      return capability.equalsIgnoreCase(DROPBEHIND);
    }
  }

  private static final class Log extends EncryptingStream {
    @SuppressWarnings("deprecation") // HBase asks for HFLUSH.
    private static final Set<String> OF_STORAGE = Set.of(HFLUSH, HSYNC, DROPBEHIND);

    private final LogWriter writer;
    private final long start;

    /** What becomes one frame at the next flush. */
    private final ByteBuffer pending = ByteBuffer.allocate(32 << 10);

    /** The length at the first flush. Until then no mark claims a sync, so that a cut shows. */
    private long firstFlush;

    private boolean hasGrown;

    Log(StoredOutput stored, @Nullable WriterPin writing, LogWriter writer) {
      super(stored, writing, writer.token());
      this.writer = writer;
      this.start = writer.length();
    }

    @Override
    public long start() {
      return start;
    }

    @Override
    void add(byte[] bytes, int from, int length) throws IOException {
      if (writing != null && firstFlush > 0 && !hasGrown) {
        hasGrown = true;
        writing.grows(firstFlush);
      }
      if (length > pending.remaining()) {
        drain();
      }
      if (length > pending.remaining()) {
        append(bytes, from, length);
      } else {
        pending.put(bytes, from, length);
      }
    }

    @Override
    void finish() throws IOException {
      drain();
      writer.finish();
    }

    @Override
    void wipe() {
      writer.close();
      Arrays.fill(pending.array(), (byte) 0);
    }

    @Override
    public void hflush() throws IOException {
      flush(stored.stream()::hflush);
    }

    @Override
    public void hsync() throws IOException {
      flush(stored.stream()::hsync);
    }

    @Override
    public boolean hasCapability(String capability) {
      return OF_STORAGE.contains(capability.toLowerCase(Locale.ROOT))
          && stored.stream().hasCapability(capability);
    }

    /** The wait is outside the lock, as HBase writes on while several threads flush. */
    private void flush(CheckedExceptions.Action wait) throws IOException {
      long flushed;
      synchronized (this) {
        attempt(
            () -> {
              drain();
              if (firstFlush == 0 && writer.length() > 0) {
                firstFlush = writer.length();
                writer.syncAndMark();
              }
            });
        flushed = writer.length();
      }
      CheckedExceptions.runOnExisting(wait);
      if (writing != null && flushed > 0) {
        CheckedExceptions.runOnExisting(() -> writing.flushed(flushed));
      }
    }

    private void drain() throws IOException {
      append(pending.array(), 0, pending.position());
      pending.clear();
    }

    private void append(byte[] bytes, int from, int length) throws IOException {
      if (writer.length() == 0 && length > 0 && writing != null && writing.isInOldRoot()) {
        writer.appendMetadata(new byte[] {KNOWS_FORMAT_2});
      }
      writer.append(bytes, from, length);
      if (firstFlush > 0) {
        writer.sync();
      }
    }
  }
}
