package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.fs.CanSetDropBehind;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.Syncable;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.format.ChunkedWriter;
import org.shieldkv.internal.format.LogWriter;
import org.shieldkv.internal.format.NewFile;

/** Writes a file. After a failure it takes nothing more, and is never sealed. Thread-safe. */
public abstract class EncryptingStream extends OutputStream
    implements Syncable, StreamCapabilities, CanSetDropBehind {
  final StoredOutput stored;
  private boolean failed;
  private boolean closed;

  private EncryptingStream(StoredOutput stored) {
    this.stored = stored;
  }

  /**
   * Gets a key, and only then has {@code creator} make the stored file.
   *
   * @param path the name that the file will be read under, which chooses its layout
   */
  public static EncryptingStream create(
      Mount mount, Path path, Checked.Call<FSDataOutputStream> creator) throws IOException {
    FileNames.requireLoadable(path);
    StoredOutput stored = new StoredOutput();
    NewFile file =
        new NewFile(path.toString(), mount.settings().store(), mount.settings().cipher());
    EncryptingStream stream =
        Checked.call(
            () ->
                FileNames.isWriteOnce(path)
                    ? new Chunked(stored, ChunkedWriter.create(stored, file, mount.keys()))
                    : new Log(stored, LogWriter.create(stored, file, mount.keys())));
    try {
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
        return create(mount, path, () -> out);
      }
      StoredOutput stored = new StoredOutput();
      stored.attach(out);
      String store = mount.settings().store();
      return new Log(
          stored,
          Checked.call(() -> LogWriter.reopen(file, stored, file.name(), store, mount.keys())));
    } catch (IOException | RuntimeException e) {
      Checked.closeAfter(e, out);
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
    attempt(() -> add(bytes, from, length));
  }

  @Override
  public final void setDropBehind(@Nullable Boolean drops) throws IOException {
    if (stored.stream().hasCapability(DROPBEHIND)) {
      stored.stream().setDropBehind(drops);
    }
  }

  @Override
  public final void close() throws IOException {
    close(false);
  }

  /** Closing a file on HDFS does not wait for the devices. This does. */
  final void closeDurably() throws IOException {
    close(true);
  }

  private synchronized void close(boolean durably) throws IOException {
    if (closed) {
      return;
    }
    try (FSDataOutputStream out = stored.stream()) {
      attempt(this::finish);
      if (durably) {
        out.hsync();
      }
    } finally {
      closed = true;
      wipe();
    }
  }

  abstract void add(byte[] bytes, int from, int length) throws IOException;

  abstract void finish() throws IOException;

  abstract void wipe();

  final synchronized void attempt(Checked.Action write) throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    if (failed) {
      throw new IOException("An earlier write to this file failed");
    }
    failed = true;
    Checked.run(write);
    failed = false;
  }

  private static final class Chunked extends EncryptingStream {
    private final ChunkedWriter writer;

    Chunked(StoredOutput stored, ChunkedWriter writer) {
      super(stored);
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

    Log(StoredOutput stored, LogWriter writer) {
      super(stored);
      this.writer = writer;
      this.start = writer.length();
    }

    @Override
    public long start() {
      return start;
    }

    @Override
    void add(byte[] bytes, int from, int length) throws IOException {
      if (length > pending.remaining()) {
        drain();
      }
      if (length > pending.remaining()) {
        writer.append(bytes, from, length);
        writer.sync();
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

    /** The wait is outside the lock, as HBase writes on while several threads flush. */
    @Override
    public void hflush() throws IOException {
      attempt(this::drain);
      stored.stream().hflush();
    }

    @Override
    public void hsync() throws IOException {
      attempt(this::drain);
      stored.stream().hsync();
    }

    @Override
    public boolean hasCapability(String capability) {
      return OF_STORAGE.contains(capability.toLowerCase(Locale.ROOT))
          && stored.stream().hasCapability(capability);
    }

    private void drain() throws IOException {
      writer.append(pending.array(), 0, pending.position());
      pending.clear();
      writer.sync();
    }
  }
}
