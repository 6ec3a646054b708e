package org.shieldkv.rocksdb.internal.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.hadoop.HadoopConfig;
import org.shieldkv.internal.hadoop.HadoopLogin;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.storage.FileErrors;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/** Sends each call to its file system, through the folder's lock if this process holds that. */
public final class HadoopStorage implements RemoteStorage {
  private interface Operation<T> {
    T run(HadoopClient client, Path path) throws IOException;
  }

  private interface Action {
    void run(HadoopClient client, Path path) throws IOException;
  }

  private final Configuration configuration;
  private final HadoopLogin login;
  private final HdfsConfig config;
  private final Map<URI, HadoopClient> clients = new HashMap<>();
  private final Set<Path> locking = ConcurrentHashMap.newKeySet();
  private final Map<Path, WriterLock> locks = new ConcurrentHashMap<>();

  /** Of the files that are open, or failed to close. */
  private final Map<Path, HadoopWriter> writers = new ConcurrentHashMap<>();

  private boolean closed;

  private HadoopStorage(ShieldSettings settings, Configuration given) {
    HadoopConfig hadoop = HadoopConfig.of(settings);
    config = HdfsConfig.of(settings);
    configuration = Configurations.complete(given, hadoop);
    login = HadoopLogin.of(hadoop, configuration);
  }

  public static RemoteStorage open(ShieldSettings settings) {
    return open(settings, Configurations.ofProcess(HadoopConfig.of(settings)));
  }

  /** It acts as the caller's Hadoop user, and connects on first use. */
  public static RemoteStorage open(ShieldSettings settings, Configuration configuration) {
    return new HadoopStorage(settings, configuration);
  }

  @Override
  public String qualify(String location) {
    String[] schemeAndRest = location.split("://", 2);
    if (!schemeAndRest[1].isEmpty() && !schemeAndRest[1].startsWith("/")) {
      return location;
    }
    URI standard = FileSystem.getDefaultUri(configuration);
    if (!schemeAndRest[0].equals(standard.getScheme()) || standard.getAuthority() == null) {
      throw new ShieldException(
          Reason.SETTINGS,
          "%s names no host, and fs.defaultFS is %s; add the host, or set shield.hadoop.conf"
              .formatted(Printable.of(location), Printable.of(standard)));
    }
    return schemeAndRest[0] + "://" + standard.getAuthority() + schemeAndRest[1];
  }

  @Override
  public Reader open(byte[] file, boolean grows) throws IOException {
    return ask(file, (client, path) -> new HadoopReader(client, path, grows));
  }

  @Override
  public Writer create(byte[] file) throws IOException {
    return ask(
        file,
        (client, path) -> {
          WriterLock lock = lockOver(path);
          FSDataOutputStream out = lock == null ? client.create(path) : lock.create(path);
          HadoopWriter writer =
              new HadoopWriter(client, path, out, lock, whole -> writers.remove(path, whole));
          writers.put(path, writer);
          return writer;
        });
  }

  @Override
  public long isFolder(byte[] path) throws IOException {
    return statusOf(path).isDirectory() ? 1 : 0;
  }

  @Override
  public byte[] list(byte[] folder) throws IOException {
    return ask(
        folder,
        (client, path) -> {
          StringBuilder names = new StringBuilder();
          for (FileStatus child : client.fs().listStatus(path)) {
            if (child.getPath().depth() == path.depth()) {
              throw new FileNotFoundException();
            }
            if (!child.getPath().getName().equals(LockTokens.FOLDER)) {
              names.append(child.getPath().getName()).append('/');
            }
          }
          return names.toString().getBytes(UTF_8);
        });
  }

  @Override
  public long length(byte[] file, boolean grows) throws IOException {
    FileStatus status = statusOf(file);
    if (!grows || status.isDirectory()) {
      return status.isDirectory() ? 0 : status.getLen();
    }
    // The NameNode learns the length of a block only when that is finished.
    try (HadoopReader reader = ask(file, (client, path) -> new HadoopReader(client, path, true))) {
      return reader.lengthWhenOpened();
    }
  }

  @Override
  public long modifiedEpochSecond(byte[] path) throws IOException {
    return Duration.ofMillis(statusOf(path).getModificationTime()).toSeconds();
  }

  @Override
  public void delete(byte[] file) throws IOException {
    run(
        file,
        (client, path) -> {
          if (client.fs().getFileStatus(path).isDirectory()) {
            throw new IOException("it is a folder");
          }
          writers.remove(path);
          WriterLock lock = lockToDelete(path);
          if (lock == null) {
            client.fs().delete(path, false);
          } else {
            lock.delete(path);
          }
        });
  }

  @Override
  public void rename(byte[] from, byte[] to) throws IOException {
    Path target = parse(to);
    run(
        from,
        (client, source) -> {
          if (!fileSystemOf(source).equals(fileSystemOf(target))) {
            throw FileErrors.unsupported(source, "cannot be renamed to another file system");
          }
          WriterLock into = lockOver(target);
          WriterLock outOf = lockOver(source);
          if (source.equals(target)) {
            client.fs().getFileStatus(source);
          } else if (into != null) {
            into.rename(source, target);
          } else {
            if (outOf != null) {
              outOf.requireHeld();
            }
            client.rename(source, target);
          }
        });
  }

  @Override
  public void sync(byte[] file) throws IOException {
    HadoopWriter writer = writers.get(parse(file));
    if (writer != null) {
      writer.sync();
    }
  }

  @Override
  public void createFolder(byte[] folder, boolean ifMissing) throws IOException {
    run(
        folder,
        (client, path) -> {
          if (!ifMissing && client.fs().exists(path)) {
            throw new IOException("it exists already");
          }
          if (!client.fs().mkdirs(path)) {
            throw new IOException("it cannot be created");
          }
        });
  }

  @Override
  public void deleteFolder(byte[] folder) throws IOException {
    run(
        folder,
        (client, path) -> {
          if (!client.fs().getFileStatus(path).isDirectory() || !client.fs().delete(path, false)) {
            throw new IOException("it is not an empty folder");
          }
        });
  }

  @Override
  public Lock lock(byte[] folder, byte[] leader) throws IOException {
    WriterLock leading = leader.length == 0 ? null : locks.get(parse(leader));
    return ask(folder, (client, path) -> lock(client, path, leading));
  }

  private Lock lock(HadoopClient client, Path folder, @Nullable WriterLock leader)
      throws IOException {
    if (!locking.add(folder)) {
      throw FileErrors.conflict(folder, "is locked by this process; close the database first");
    }
    WriterLock lock = new WriterLock(client, folder, config, () -> forgetLock(folder));
    try {
      lock.acquire(leader);
    } catch (IOException | RuntimeException e) {
      try (lock) {
        throw e;
      }
    }
    // Their leases have just been recovered.
    writers.keySet().removeIf(file -> folder.equals(file.getParent()));
    locks.put(folder, lock);
    return lock;
  }

  private void forgetLock(Path folder) {
    locks.remove(folder);
    locking.remove(folder);
  }

  @Override
  public synchronized void close() {
    closed = true;
    clients.values().forEach(HadoopClient::release);
    clients.clear();
  }

  private @Nullable WriterLock lockOver(Path file) {
    return file.isRoot() ? null : locks.get(file.getParent());
  }

  /** A database also deletes in the folders of its archived logs and of its jobs. */
  private @Nullable WriterLock lockToDelete(Path file) {
    return lockOver(
        new Path(
            file.toString()
                .replaceFirst("/(archive|OFFLOAD/[0-9a-f]{32})(/\\d+\\.(log|sst))$", "$2")));
  }

  private FileStatus statusOf(byte[] file) throws IOException {
    return ask(file, (client, path) -> client.fs().getFileStatus(path));
  }

  private void run(byte[] uri, Action action) throws IOException {
    ask(
        uri,
        (client, path) -> {
          action.run(client, path);
          return path;
        });
  }

  private <T> T ask(byte[] uri, Operation<T> operation) throws IOException {
    Path path = parse(uri);
    HadoopClient client = HadoopCalls.uninterrupted(path, () -> retain(fileSystemOf(path)));
    try {
      return client.ask(path, () -> operation.run(client, path));
    } finally {
      client.release();
    }
  }

  private synchronized HadoopClient retain(URI uri) throws IOException {
    if (closed) {
      throw new ShieldException(Reason.CLOSED, "The ShieldEnv is closed; open another");
    }
    HadoopClient client = clients.get(uri);
    if (client == null) {
      client = HadoopClient.connect(uri, configuration, login);
      clients.put(uri, client);
    }
    return client.retain();
  }

  private static URI fileSystemOf(Path path) {
    return path.toUri().resolve("/");
  }

  private static Path parse(byte[] uri) {
    try {
      Path path = new Path(UTF_8.newDecoder().decode(ByteBuffer.wrap(uri)).toString());
      // RocksDB squeezes slashes, and would make a host of the first folder.
      if (path.toUri().getAuthority() != null) {
        return path.isUriPathAbsolute() ? path : new Path(path, "/");
      }
    } catch (CharacterCodingException | IllegalArgumentException e) {
      // Reported below.
    }
    throw new ShieldException(
        Reason.SETTINGS,
        Printable.of(new String(uri, UTF_8))
            + " is not a URI with a host, like hdfs://namenode:8020/data; write it so, or set shield.storage");
  }
}
