package org.shieldkv.server.internal.store.valuelog.files;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.files.StorageFolder;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/** A folder on a local disk. */
public final class LocalFolder implements LogFolder {
  /** Closing a second channel to a lock file would give up the first one's lock. */
  private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final StorageFolder entries;
  private final FileChannel lock;

  /** The user named {@code path}, so it may be a link. */
  public LocalFolder(Path path) throws IOException {
    this(path, path);
  }

  /** The user named only {@code given}, and no folder from there to {@code path} may be a link. */
  public LocalFolder(Path given, Path path) throws IOException {
    PrivateFiles.createFolders(path);
    folder = path.toRealPath();
    entries = StorageFolder.open(given, path);
    if (!LOCKED.add(folder)) {
      entries.close();
      throw busy();
    }
    try {
      lock = acquire();
    } catch (IOException | RuntimeException e) {
      LOCKED.remove(folder);
      entries.close();
      throw e;
    }
  }

  @Override
  public List<String> list() throws IOException {
    return entries.list().stream().map(Path::toString).toList();
  }

  @Override
  public RemoteStorage.Reader open(String name) throws IOException {
    try {
      // Reading through a link is harmless, but opening a pipe would block for ever.
      StorageFolder.requireNoLink(folder.resolve(name).toRealPath());
      return new OpenFile(FileChannel.open(folder.resolve(name), StandardOpenOption.READ));
    } catch (NoSuchFileException e) {
      throw new FileNotFoundException(name);
    }
  }

  @Override
  public RemoteStorage.Writer create(String name) throws IOException {
    delete(name);
    FileChannel channel = entries.create(Path.of(name));
    try {
      entries.sync();
    } catch (IOException e) {
      channel.close();
      throw e;
    }
    return new OpenFile(channel);
  }

  @Override
  public void delete(String name) throws IOException {
    entries.delete(Path.of(name));
  }

  @Override
  public synchronized void close() throws IOException {
    if (lock.isOpen()) {
      try (entries) {
        lock.close();
      } finally {
        LOCKED.remove(folder);
      }
    }
  }

  private FileChannel acquire() throws IOException {
    FileChannel channel = entries.openToLock(Path.of("LOCK"));
    try {
      if (channel.tryLock() == null) {
        throw busy();
      }
      return channel;
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  private ShieldException busy() {
    return new ShieldException(
        Reason.CONFLICT, Printable.of(folder) + " is locked; stop the server that has it open");
  }

  private record OpenFile(FileChannel channel)
      implements RemoteStorage.Reader, RemoteStorage.Writer {
    @Override
    public long read(long position, ByteBuffer buffer) throws IOException {
      int count = 0;
      while (buffer.hasRemaining() && count >= 0) {
        count = channel.read(buffer, position + buffer.position());
      }
      return buffer.position();
    }

    @Override
    public long length() throws IOException {
      return channel.size();
    }

    @Override
    public void append(ByteBuffer bytes) throws IOException {
      while (bytes.hasRemaining()) {
        channel.write(bytes);
      }
    }

    @Override
    public void flush() {}

    @Override
    public void sync() throws IOException {
      channel.force(false);
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}
