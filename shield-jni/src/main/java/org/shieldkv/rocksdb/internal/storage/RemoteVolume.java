package org.shieldkv.rocksdb.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.shieldkv.internal.text.Printable;

/**
 * HDFS, or another of Hadoop's file systems. A path is a URI with one slash after its scheme, as
 * {@link Path} spells it. New files belong to the Hadoop user of this process.
 */
record RemoteVolume(RemoteStorage storage) implements Volume {
  private static final int HEADER_READ_BYTES = 4 << 10;
  private static final int READ_BYTES = 1 << 20;

  private interface Call<T> {
    T on(byte[] uri) throws IOException;
  }

  @Override
  public Attributes attributesOf(Path path) throws IOException {
    return call(
        path,
        uri -> {
          boolean isFolder = storage.isFolder(uri) != 0;
          return new Attributes(
              storage.length(uri, grows(path)),
              Instant.ofEpochSecond(storage.modifiedEpochSecond(uri)),
              isFolder,
              !isFolder);
        });
  }

  @Override
  public List<Path> children(Path folder) throws IOException {
    try {
      return Stream.of(new String(call(folder, storage::list), UTF_8).split("/", -1))
          .filter(name -> !name.isEmpty())
          .map(folder::resolve)
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  @Override
  public Input open(Path file) throws IOException {
    return new BufferedInput(call(file, uri -> storage.open(uri, grows(file))));
  }

  @Override
  public void sync(Path folder) {
    // A change to a folder is durable when it returns.
  }

  @Override
  public void delete(Path given, Path file) throws IOException {
    try {
      storage.delete(uriOf(file));
    } catch (FileNotFoundException gone) {
      // That is what was wanted.
    }
  }

  @Override
  public Replacement replace(Path given, Path file, boolean keepsTime, Rewrite rewrite)
      throws IOException {
    Path temporary = file.resolveSibling(TemporaryNames.newName());
    try {
      Attributes before = attributesOf(file);
      try (Input old = open(file);
          RemoteStorage.Writer target = call(temporary, storage::create)) {
        rewrite.write(old, new BufferedOutput(streamOf(target), target::sync));
        target.sync();
      }
      try (Input written = open(temporary)) {
        rewrite.check(written);
      }
      if (!attributesOf(file).equals(before)) {
        throw LocalVolume.conflict(file, null);
      }
      storage.rename(uriOf(temporary), uriOf(file));
      return Replacement.REPLACED;
    } catch (NoSuchFileException e) {
      if (find(file).isPresent()) {
        throw e;
      }
      return Replacement.VANISHED;
    } finally {
      delete(given, temporary);
    }
  }

  /** The NameNode learns the length of a block only when that is finished. */
  private static boolean grows(Path file) {
    return !file.toString().matches(".*\\.(sst|blob)");
  }

  private static byte[] uriOf(Path path) {
    return path.toString().replaceFirst(":/?", "://").getBytes(UTF_8);
  }

  private static <T> T call(Path path, Call<T> call) throws IOException {
    try {
      return call.on(uriOf(path));
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(Printable.of(path));
    }
  }

  private static OutputStream streamOf(RemoteStorage.Writer writer) {
    return new OutputStream() {
      @Override
      public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte});
      }

      @Override
      public void write(byte[] bytes, int from, int length) throws IOException {
        writer.append(ByteBuffer.wrap(bytes, from, length));
      }
    };
  }

  /** Each read of the storage is a round trip, so it reads ahead. */
  private static final class BufferedInput implements Input {
    private final RemoteStorage.Reader reader;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long start;

    BufferedInput(RemoteStorage.Reader reader) {
      this.reader = reader;
    }

    @Override
    public int read(long position, byte[] buffer, int from, int length) throws IOException {
      if (position < start || position + length > start + window.limit()) {
        int bytes = Math.max(length, position == 0 ? HEADER_READ_BYTES : READ_BYTES);
        ByteBuffer fresh = ByteBuffer.allocate(bytes);
        window = fresh.limit((int) reader.read(position, fresh));
        start = position;
      }
      int count = (int) Math.min(length, start + window.limit() - position);
      window.get((int) (position - start), buffer, from, count);
      return count;
    }

    @Override
    public long size() throws IOException {
      return reader.length();
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }
}
