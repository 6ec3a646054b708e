package org.shieldkv.server.internal.backend.logs;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.RemoteStorage;

/** A folder on a local disk. */
public final class LocalFolder implements LogFolder {
  /** Closing a second channel to a lock file would give up the first one's lock. */
  private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final FileChannel lock;

  public LocalFolder(Path path) throws IOException {
    PrivateFiles.createFolders(path);
    folder = path.toRealPath();
    if (!LOCKED.add(folder)) {
      throw busy();
    }
    try {
      lock = acquire();
    } catch (IOException | RuntimeException e) {
      LOCKED.remove(folder);
      throw e;
    }
  }

  @Override
  public List<String> list() throws IOException {
    return PrivateFiles.list(folder).stream().map(file -> file.getFileName().toString()).toList();
  }

  @Override
  public RemoteStorage.Reader open(String name) throws IOException {
    try {
      return new OpenFile(FileChannel.open(folder.resolve(name), StandardOpenOption.READ));
    } catch (NoSuchFileException e) {
      throw new FileNotFoundException(name);
    }
  }

  @Override
  public RemoteStorage.Writer create(String name) throws IOException {
    delete(name);
    FileChannel channel =
        FileChannel.open(
            folder.resolve(name),
            Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
            PrivateFiles.OWNER_ONLY);
    try {
      PrivateFiles.sync(folder);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
    return new OpenFile(channel);
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(folder.resolve(name));
  }

  @Override
  public synchronized void close() throws IOException {
    if (lock.isOpen()) {
      try {
        lock.close();
      } finally {
        LOCKED.remove(folder);
      }
    }
  }

  private FileChannel acquire() throws IOException {
    FileChannel channel =
        FileChannel.open(
            folder.resolve("LOCK"),
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
            PrivateFiles.OWNER_ONLY);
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
