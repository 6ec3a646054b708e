package org.shieldkv.rocksdb.internal.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.files.StorageFolder;
import org.shieldkv.internal.format.ChannelFile;
import org.shieldkv.internal.text.Printable;

/** The local disk. A new file gets the owner and the mode of the one that it replaces. */
public final class LocalVolume implements Volume {
  /** A rekeyed table keeps its size, so rsync and its kind notice it only by its time. */
  private static final Duration TIME_SHIFT = Duration.ofSeconds(3);

  private record LocalInput(ChannelFile file) implements Input {
    @Override
    public int read(long position, byte[] buffer, int from, int length) throws IOException {
      return file.read(position, buffer, from, length);
    }

    @Override
    public long size() throws IOException {
      return file.size();
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }

  LocalVolume() {}

  @Override
  public Attributes attributesOf(Path path) throws IOException {
    BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
    return new Attributes(
        found.size(),
        found.lastModifiedTime().toInstant(),
        found.isDirectory(),
        found.isRegularFile());
  }

  @Override
  public List<Path> children(Path folder) throws IOException {
    try {
      return PrivateFiles.list(folder);
    } catch (NotDirectoryException e) {
      return List.of();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public Input open(Path file) throws IOException {
    return new LocalInput(ChannelFile.forReading(file));
  }

  @Override
  public void sync(Path folder) throws IOException {
    PrivateFiles.sync(folder.toAbsolutePath());
  }

  @Override
  public void delete(Path given, Path file) throws IOException {
    try (StorageFolder folder = folderOf(given, file)) {
      folder.delete(file);
    }
  }

  @Override
  public Replacement replace(Path given, Path file, boolean keepsTime, Rewrite rewrite)
      throws IOException {
    try (StorageFolder folder = folderOf(given, file)) {
      Path temporary = file.resolveSibling(TemporaryNames.newName());
      boolean linked;
      try {
        PosixFileAttributes old = attributes(file);
        write(folder, file, old, temporary, keepsTime, rewrite);
        requireUnchanged(old, file);
        // At the last moment, since a checkpoint may have been made meanwhile.
        linked = !Files.getAttribute(file, "unix:nlink").equals(1);
        folder.move(temporary, folder, file);
      } finally {
        folder.delete(temporary);
      }
      folder.sync();
      return linked ? Replacement.REPLACED_HERE_ONLY : Replacement.REPLACED;
    } catch (NoSuchFileException e) {
      if (Files.notExists(file, NOFOLLOW_LINKS)) {
        return Replacement.VANISHED;
      }
      throw conflict(file, e);
    }
  }

  private static void write(
      StorageFolder folder,
      Path file,
      PosixFileAttributes old,
      Path temporary,
      boolean keepsTime,
      Rewrite rewrite)
      throws IOException {
    if (!old.isRegularFile()) {
      throw FileErrors.unsupported(file, "is a link or a device; put the file itself in its place");
    }
    try (ChannelFile source = ChannelFile.forReading(file);
        FileChannel target = folder.create(temporary)) {
      rewrite.write(
          source, new BufferedOutput(Channels.newOutputStream(target), () -> target.force(true)));
      PosixFileAttributeView attributes = folder.attributesOf(temporary);
      if (keepsTime) {
        attributes.setTimes(
            FileTime.from(old.lastModifiedTime().toInstant().plus(TIME_SHIFT)), null, null);
      }
      copyAccess(old, attributes);
      target.force(true);
      rewrite.check(new ChannelFile(target));
    }
  }

  private static StorageFolder folderOf(Path given, Path file) throws IOException {
    return StorageFolder.open(given, file.resolveSibling(""));
  }

  private static void requireUnchanged(PosixFileAttributes old, Path file) throws IOException {
    PosixFileAttributes now = attributes(file);
    if (!Objects.equals(old.fileKey(), now.fileKey())
        || old.size() != now.size()
        || !old.lastModifiedTime().equals(now.lastModifiedTime())) {
      throw conflict(file, null);
    }
  }

  /** Gives a file the owner, the group and the permissions of the one that it replaces. */
  public static void copyAccess(PosixFileAttributes old, PosixFileAttributeView view)
      throws IOException {
    PosixFileAttributes now = view.readAttributes();
    try {
      if (!now.group().equals(old.group())) {
        view.setGroup(old.group());
      }
      view.setPermissions(old.permissions());
      if (!now.owner().equals(old.owner())) {
        view.setOwner(old.owner());
      }
    } catch (NoSuchFileException e) {
      throw e;
    } catch (FileSystemException e) {
      throw new IOException(
          "A new file cannot be given to %s:%s; run this as that user, or as root"
              .formatted(old.owner().getName(), old.group().getName()),
          e);
    }
  }

  private static PosixFileAttributes attributes(Path file) throws IOException {
    return Files.readAttributes(file, PosixFileAttributes.class, NOFOLLOW_LINKS);
  }

  static ShieldException conflict(Path file, @Nullable Throwable cause) {
    return new ShieldException(
        Reason.CONFLICT,
        "Something else is working on %s, so it stays as it is; try again when that has ended"
            .formatted(Printable.of(file)),
        cause);
  }
}
