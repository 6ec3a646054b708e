package org.shieldkv.internal.keyring;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static org.shieldkv.internal.files.PrivateFiles.OWNER_ONLY;
import static org.shieldkv.internal.files.PrivateFiles.folderOf;
import static org.shieldkv.internal.files.PrivateFiles.list;
import static org.shieldkv.internal.files.PrivateFiles.sync;
import static org.shieldkv.internal.files.PrivateFiles.writeBeside;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the keyring's file, and writes it atomically and durably. It sees only ciphertext. */
final class KeyringStorage {
  static final int MAX_FILE_BYTES = 4 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(KeyringStorage.class);
  private static final Duration LOCK_PATIENCE = Duration.ofSeconds(60);
  private static final Duration LOCK_POLL = Duration.ofMillis(5);
  private static final int MAX_LINKS = 40;

  /** What {@code stat} shows of the file. */
  record Stamp(@Nullable Object inode, FileTime modified, long size) {}

  /** Work on the real file, behind any symbolic links, while no other writer can touch it. */
  @FunctionalInterface
  interface Locked<T> {
    T run(Path target) throws IOException;
  }

  private final Path file;
  private final String name;

  KeyringStorage(Path file) {
    this.file = file;
    this.name = "Keyring " + Printable.of(file);
  }

  /** The subject of messages about this file. */
  String name() {
    return name;
  }

  Stamp stamp() {
    try {
      BasicFileAttributes stat = Files.readAttributes(file, BasicFileAttributes.class);
      if (!stat.isRegularFile()) {
        throw new ShieldException(
            Reason.SETTINGS, name + " is not a regular file; check shield.keyring");
      }
      return new Stamp(stat.fileKey(), stat.lastModifiedTime(), stat.size());
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  byte[] read() {
    try {
      return SmallFiles.read(file, MAX_FILE_BYTES);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /**
   * Flushes a file that someone else wrote, perhaps with {@code cp}, before its keys are used:
   * otherwise a power cut could keep the data and lose the key. Read-only mounts may refuse.
   */
  void tryToMakeDurable() {
    try {
      Path target = file.toRealPath();
      sync(target);
      sync(folderOf(target));
    } catch (IOException e) {
      LOG.debug("{} was not flushed: {}", name, IoErrors.cause(e));
    }
  }

  void requireAbsent() {
    if (Files.exists(file)) {
      throw new ShieldException(
          Reason.CONFLICT,
          name
              + " already exists, and replacing it would lose its keys; use it or name another file");
    }
  }

  /** Of any number of racing calls, one succeeds. */
  void create(byte[] text) {
    try {
      Path target = followLinks(file);
      Path temporary = writeBeside(target, text, true, written -> {});
      try {
        publish(temporary, target);
      } finally {
        Files.deleteIfExists(temporary);
      }
      sync(folderOf(target));
    } catch (IOException e) {
      throw failed("created", e);
    } catch (InvalidPathException e) {
      throw unencodable();
    }
  }

  <T> T withLock(Locked<T> work) {
    try {
      return withLock(file.toRealPath(), work);
    } catch (IOException e) {
      throw failed("changed", e);
    } catch (InvalidPathException e) {
      throw unencodable();
    }
  }

  /** Call with the lock held. */
  void replace(Path target, byte[] text) throws IOException {
    removeLeftovers(target);
    PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
    Path temporary =
        writeBeside(target, text, true, written -> copyAccess(old, old.permissions(), written));
    try {
      Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
    try {
      sync(folderOf(target));
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO,
          "%s was changed, but a power cut could undo that, as its folder cannot be synced: %s"
              .formatted(name, IoErrors.cause(e)),
          e);
    }
  }

  private void publish(Path temporary, Path target) throws IOException {
    try {
      // Unlike rename(2), link(2) never replaces.
      Files.createLink(target, temporary);
    } catch (FileSystemException | UnsupportedOperationException takenOrNoHardLinks) {
      requireAbsent();
      withLock(
          target,
          locked -> {
            requireAbsent();
            return Files.move(temporary, locked);
          });
    }
  }

  private <T> T withLock(Path target, Locked<T> work) throws IOException {
    Path lockFile = folderOf(target).toRealPath().resolve(target.getFileName() + ".lock");
    // A process loses its fcntl lock when any of its threads closes the file. An interned string
    // keeps them all out, even those that loaded this class through another loader.
    synchronized (("org.shieldkv:" + lockFile).intern()) {
      createLockFile(lockFile, target);
      try (FileChannel channel = FileChannel.open(lockFile, WRITE, NOFOLLOW_LINKS)) {
        awaitLock(channel, lockFile);
        return work.run(target);
      }
    }
  }

  /** The lock file is never deleted, since two writers could then lock different files. */
  private void createLockFile(Path lockFile, Path target) throws IOException {
    try {
      Files.createFile(lockFile, OWNER_ONLY);
    } catch (FileAlreadyExistsException e) {
      return;
    }
    try {
      // One change by root must not lock out the keyring's owner.
      PosixFileAttributes keyring = Files.readAttributes(target, PosixFileAttributes.class);
      Set<PosixFilePermission> mode = new HashSet<>(OWNER_ONLY.value());
      if (keyring.permissions().contains(GROUP_WRITE)) {
        mode.addAll(Set.of(GROUP_READ, GROUP_WRITE));
      }
      copyAccess(keyring, mode, lockFile);
    } catch (IOException e) {
      LOG.debug("{} has a lock file of another owner: {}", name, IoErrors.cause(e));
    }
  }

  private void awaitLock(FileChannel channel, Path lockFile) throws IOException {
    long start = System.nanoTime();
    while (channel.tryLock() == null) {
      if (System.nanoTime() - start > LOCK_PATIENCE.toNanos()) {
        throw new ShieldException(
            Reason.CONFLICT,
            "%s is being changed by another process, which holds %s; try again when it is done"
                .formatted(name, Printable.of(lockFile)));
      }
      try {
        Thread.sleep(LOCK_POLL.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted while waiting for the lock");
      }
    }
  }

  /** What a crashed writer left may hold a key that has since been retired. */
  private static void removeLeftovers(Path target) throws IOException {
    Pattern leftover =
        Pattern.compile(Pattern.quote("." + target.getFileName() + ".") + "[0-9a-f]{16}\\.tmp");
    for (Path sibling : list(folderOf(target))) {
      if (leftover.matcher(sibling.getFileName().toString()).matches()) {
        Files.deleteIfExists(sibling);
      }
    }
  }

  private static void copyAccess(PosixFileAttributes from, Set<PosixFilePermission> mode, Path to)
      throws IOException {
    PosixFileAttributeView view =
        Files.getFileAttributeView(to, PosixFileAttributeView.class, NOFOLLOW_LINKS);
    PosixFileAttributes now = view.readAttributes();
    try {
      if (!now.group().equals(from.group())) {
        view.setGroup(from.group());
      }
      if (!now.owner().equals(from.owner())) {
        view.setOwner(from.owner());
      }
    } catch (FileSystemException e) {
      throw new IOException("this user cannot keep its owner and group", e);
    }
    if (!now.permissions().equals(mode)) {
      view.setPermissions(mode);
    }
  }

  /** Like {@code toRealPath}, for a link whose target does not exist yet. */
  private static Path followLinks(Path start) throws IOException {
    Path path = start;
    for (int links = 0; Files.isSymbolicLink(path); links++) {
      if (links == MAX_LINKS) {
        throw new IOException("too many levels of symbolic links");
      }
      path = path.resolveSibling(Files.readSymbolicLink(path));
    }
    return path;
  }

  /** A symbolic link can lead to a name that the locale cannot spell. */
  private ShieldException unencodable() {
    return new ShieldException(
        Reason.SETTINGS,
        name + " has a name that this JVM's locale cannot encode; start Java with LC_ALL=C.UTF-8");
  }

  private ShieldException unreadable(IOException cause) {
    if (cause instanceof NoSuchFileException) {
      return new ShieldException(
          Reason.SETTINGS,
          name
              + " does not exist; check shield.keyring, or for a new store run `shield keys init`");
    }
    return new ShieldException(
        Reason.IO, name + " cannot be read: " + IoErrors.cause(cause), cause);
  }

  private ShieldException failed(String verb, IOException cause) {
    return new ShieldException(
        Reason.IO,
        "%s cannot be %s: %s. That takes its owner or root, and a writable folder with free space"
            .formatted(name, verb, IoErrors.cause(cause)),
        cause);
  }
}
