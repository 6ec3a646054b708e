package org.shieldkv.internal.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import jdk.net.ExtendedSocketOptions;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.slf4j.LoggerFactory;

/** Listens on a Unix socket that only this user can reach. Thread-safe. */
public final class KeyAgent implements AutoCloseable {
  private static final int MAX_PATH_BYTES = 106;
  private static final int TYPE_MASK = 0xf000;
  private static final int TYPE_SOCKET = 0xc000;
  private static final int THREADS = 32;
  private static final int BACKLOG = 1024;

  private final Path path;
  private final FileChannel lock;
  private final ServerSocketChannel listener;
  private final UserPrincipal owner;

  private KeyAgent(Path path, FileChannel lock) throws IOException {
    this.path = path;
    this.lock = lock;
    owner = Files.getOwner(Path.of("/proc/self"));
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      if (!isAbandonedSocket(path)) {
        throw new ShieldException(
            Reason.CONFLICT,
            Printable.of(path)
                + " exists, and is not a socket that was left behind; name another path");
      }
      Files.delete(path);
    }
    listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      listener.bind(UnixDomainSocketAddress.of(path), BACKLOG);
      Files.setPosixFilePermissions(path, PrivateFiles.OWNER_ONLY.value());
    } catch (IOException e) {
      listener.close();
      throw e;
    }
  }

  /** Takes the place of an agent that was killed, and of none that runs. */
  public static KeyAgent listen(Path path) throws IOException {
    if (path.toString().getBytes(UTF_8).length > MAX_PATH_BYTES) {
      throw new ShieldException(Reason.ARGUMENT, "A socket's path has at most 106 bytes");
    }
    PrivateFiles.createFolders(PrivateFiles.folderOf(path));
    FileChannel lock =
        FileChannel.open(
            Path.of(path + ".lock"),
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
            PrivateFiles.OWNER_ONLY);
    try {
      if (lock.tryLock() == null) {
        throw new ShieldException(
            Reason.CONFLICT, "Another agent listens at " + Printable.of(path));
      }
      return new KeyAgent(path, lock);
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Gives out the keys of {@code store} until this is closed. */
  public void serve(ConfiguredKeySource keys, String store) throws IOException {
    AgentProtocol protocol = new AgentProtocol(keys, store);
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    Semaphore free = new Semaphore(THREADS);
    try {
      while (true) {
        free.acquireUninterruptibly();
        SocketChannel connection = listener.accept();
        threads.execute(
            () -> {
              try {
                answer(connection, protocol);
              } finally {
                free.release();
              }
            });
      }
    } catch (ClosedChannelException closed) {
      // That is how it ends.
    } finally {
      threads.shutdownNow();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    if (lock.isOpen()) {
      try (lock) {
        listener.close();
        Files.deleteIfExists(path);
      }
    }
  }

  private static boolean isAbandonedSocket(Path path) throws IOException {
    int mode = (Integer) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS);
    if ((mode & TYPE_MASK) != TYPE_SOCKET) {
      return false;
    }
    try {
      SocketChannel.open(UnixDomainSocketAddress.of(path)).close();
      return false;
    } catch (ConnectException refused) {
      return true;
    }
  }

  private void answer(SocketChannel connection, AgentProtocol protocol) {
    try (connection) {
      // The socket has the umask's permissions for a moment, and root passes any.
      if (connection.getOption(ExtendedSocketOptions.SO_PEERCRED).user().equals(owner)) {
        protocol.answer(connection);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(KeyAgent.class).debug("A client went away: {}", IoErrors.describe(e));
    }
  }
}
