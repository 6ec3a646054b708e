package org.shieldkv.server.internal.store.valuelog.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import org.shieldkv.ShieldSettings;
import org.shieldkv.rocksdb.internal.LazyStorage;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/** A folder on HDFS. Opening it fences its last writer, and recovers that one's leases. */
public final class HadoopFolder implements LogFolder {
  private final LazyStorage hadoop;
  private final RemoteStorage storage;
  private final String folder;
  private final Closeable lock;

  public HadoopFolder(ShieldSettings settings, String location) throws IOException {
    hadoop = LazyStorage.of(settings);
    try {
      storage = hadoop.get();
      folder = storage.qualify(location);
      storage.createFolder(folder.getBytes(UTF_8), true);
      lock = storage.lock(folder.getBytes(UTF_8), new byte[0]);
    } catch (IOException | RuntimeException e) {
      hadoop.close();
      throw e;
    }
  }

  @Override
  public List<String> list() throws IOException {
    return List.of(new String(storage.list(folder.getBytes(UTF_8)), UTF_8).split("/", -1));
  }

  @Override
  public RemoteStorage.Reader open(String name) throws IOException {
    return storage.open(pathOf(name), true);
  }

  @Override
  public RemoteStorage.Writer create(String name) throws IOException {
    return storage.create(pathOf(name));
  }

  @Override
  public void delete(String name) throws IOException {
    try {
      storage.delete(pathOf(name));
    } catch (FileNotFoundException gone) {
      // That was the aim.
    }
  }

  @Override
  public void close() throws IOException {
    try (hadoop) {
      lock.close();
    }
  }

  private byte[] pathOf(String name) {
    return (folder + "/" + name).getBytes(UTF_8);
  }
}
