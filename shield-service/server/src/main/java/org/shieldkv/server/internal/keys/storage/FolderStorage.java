package org.shieldkv.server.internal.keys.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.Limits;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.FolderAnchor;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.server.internal.keys.storage.StateStorage.Stored;

/** A local folder, which one server at a time uses. */
final class FolderStorage implements StateStorage {
  /**
   * A process loses its lock on a file when it closes any descriptor of it, so it opens no second.
   */
  private static final Set<Path> LOCKED_HERE = ConcurrentHashMap.newKeySet();

  private static final String STATE = "state";

  private interface Operation<T> {
    T run() throws IOException;
  }

  private final Path folder;
  private final Path state;
  private final Path ledger;
  private final FileChannel lock;

  private FolderStorage(Path folder, FileChannel lock) {
    this.folder = folder;
    this.state = folder.resolve(STATE);
    this.ledger = folder.resolve("once");
    this.lock = lock;
  }

  static FolderStorage open(Path named) {
    Path folder =
        attempt(
            () -> {
              PrivateFiles.createFolders(named);
              return named.toRealPath();
            });
    if (!LOCKED_HERE.add(folder)) {
      throw inUse(named);
    }
    try {
      return attempt(() -> lock(folder));
    } catch (RuntimeException e) {
      LOCKED_HERE.remove(folder);
      throw e;
    }
  }

  private static FolderStorage lock(Path folder) throws IOException {
    FileChannel lock =
        FileChannel.open(folder.resolve("lock"), Set.of(CREATE, WRITE), PrivateFiles.OWNER_ONLY);
    try {
      if (lock.tryLock() == null) {
        throw inUse(folder);
      }
      // What a crashed writer left may hold a master key that has since been retired.
      for (Path file : PrivateFiles.list(folder)) {
        if (PrivateFiles.isTemporary(file)) {
          Files.delete(file);
        }
      }
      // It may also have died between its rename and this sync.
      PrivateFiles.sync(folder);
      return new FolderStorage(folder, lock);
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public Optional<Stored> read() {
    return read(folder);
  }

  static Optional<Stored> read(Path folder) {
    return attempt(
        () -> {
          try {
            byte[] sealed = SmallFiles.read(folder.resolve(STATE), Limits.MAX_REPLY_BYTES);
            return Optional.of(new Stored(ByteString.copyFrom(sealed), 0));
          } catch (NoSuchFileException e) {
            return Optional.empty();
          }
        });
  }

  @Override
  public boolean create(ByteString sealed) {
    return attempt(() -> PrivateFiles.create(state, sealed.toByteArray()));
  }

  @Override
  public synchronized boolean replace(Stored expected, ByteString sealed) {
    return read().equals(Optional.of(expected))
        && attempt(
            () -> {
              PrivateFiles.replace(state, sealed.toByteArray(), true);
              return true;
            });
  }

  @Override
  public byte[] claim(String section, String fingerprint, byte[] claim) {
    Path file = ledger.resolve(section).resolve(fingerprint);
    return attempt(
        () -> PrivateFiles.create(file, claim) ? claim : SmallFiles.read(file, claim.length));
  }

  @Override
  public boolean isClaimed(String section, String fingerprint) {
    // Not "exists": what cannot be looked at must not pass for absent.
    return !Files.notExists(ledger.resolve(section).resolve(fingerprint));
  }

  @Override
  public Anchor anchor() {
    return FolderAnchor.open(folder.resolve("anchors"), Duration.ofSeconds(1));
  }

  @Override
  public List<String> sections() {
    return attempt(
        () ->
            PrivateFiles.list(ledger).stream().map(path -> path.getFileName().toString()).toList());
  }

  @Override
  public void dropSection(String section) {
    attempt(
        () -> {
          MoreFiles.deleteRecursively(
              ledger.resolve(section), RecursiveDeleteOption.ALLOW_INSECURE);
          return section;
        });
  }

  @Override
  public synchronized void close() {
    if (lock.isOpen()) {
      attempt(
          () -> {
            lock.close();
            return LOCKED_HERE.remove(folder);
          });
    }
  }

  @Override
  public String toString() {
    return Printable.of(folder);
  }

  private static ShieldException inUse(Path folder) {
    return new ShieldException(
        Reason.CONFLICT,
        Printable.of(folder)
            + " is in use by another server; stop that, or give replicas shield.server.zookeeper");
  }

  private static <T> T attempt(Operation<T> operation) {
    try {
      return operation.run();
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, "The server's folder failed: " + IoErrors.describe(e), e);
    }
  }
}
