package org.shieldkv.hbase.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.shieldkv.hadoop.internal.CheckedExceptions;
import org.shieldkv.hadoop.internal.ContentStream;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/** Files of {@code shield://}, as the native tables read and write them. */
final class TableFiles {
  private static final int COPY_BYTES = 256 << 10;

  private TableFiles() {}

  /** Reads a file wherever HBase moves it. */
  static final class Input implements RemoteStorage.Reader {
    private final Mount mount;
    private final CheckedExceptions.Call<Path> place;

    /** The last is in use, and other threads may still be reading the others. */
    private final Deque<ContentStream> streams = new ConcurrentLinkedDeque<>();

    private volatile String name = "";

    /** {@code place} says where the file is now. A linked one may go to the archive at any time. */
    Input(Mount mount, CheckedExceptions.Call<Path> place) throws IOException {
      this.mount = mount;
      this.place = place;
      try {
        open();
      } catch (FileNotFoundException moved) {
        open();
      }
    }

    @Override
    public long read(long position, ByteBuffer buffer) throws IOException {
      ContentStream in = streams.getLast();
      try {
        return fill(in, position, buffer);
      } catch (FileNotFoundException moved) {
        synchronized (this) {
          if (streams.getLast().equals(in)) {
            open();
          }
        }
        return fill(streams.getLast(), position, buffer.clear());
      }
    }

    @Override
    public long length() throws IOException {
      return streams.getLast().length();
    }

    @Override
    public void close() {
      streams.forEach(IOUtils::closeStream);
    }

    String name() {
      return name;
    }

    private void open() throws IOException {
      Path file = mount.stored(place.run());
      name = file.toString();
      streams.add(ContentStream.openWithoutChecksums(mount, file, false));
    }

    private static long fill(ContentStream in, long position, ByteBuffer buffer)
        throws IOException {
      int count = 1;
      while (count > 0 && buffer.hasRemaining()) {
        count = in.read(position + buffer.position(), buffer);
      }
      return buffer.position();
    }
  }

  /** Like an HFile, it is not flushed or synced before it is closed. */
  static final class Output implements RemoteStorage.Writer {
    private final OutputStream out;
    private final byte[] copy = new byte[COPY_BYTES];

    Output(OutputStream out) {
      this.out = out;
    }

    @Override
    public void append(ByteBuffer bytes) throws IOException {
      while (bytes.hasRemaining()) {
        int count = Math.min(copy.length, bytes.remaining());
        bytes.get(copy, 0, count);
        out.write(copy, 0, count);
      }
    }

    @Override
    public void flush() {}

    @Override
    public void sync() {}

    @Override
    public void close() throws IOException {
      out.close();
    }
  }
}
