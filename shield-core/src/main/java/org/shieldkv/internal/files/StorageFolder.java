package org.shieldkv.internal.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * An open folder on untrusted local storage. Calls go through its descriptor and follow no symbolic
 * link, so a link that is planted at any moment cannot steer them elsewhere. Of each path that a
 * method takes, only the last name counts. Thread-safe.
 */
public final class StorageFolder implements Closeable {
  private static final Path SELF = Path.of(".");

  private final Path path;
  private final SecureDirectoryStream<Path> stream;

  private StorageFolder(Path path, SecureDirectoryStream<Path> stream) {
    this.path = path;
    this.stream = stream;
  }

  /**
   * Opens {@code folder}, which is {@code given} or lies below it. The user named {@code given}, so
   * only that part may have links.
   */
  @SuppressWarnings("StreamResourceLeak") // The result owns it.
  public static StorageFolder open(Path given, Path folder) throws IOException {
    // With the dot, the open fails on a pipe and does not wait.
    DirectoryStream<Path> top = Files.newDirectoryStream(given.resolve(SELF));
    if (!(top instanceof SecureDirectoryStream<Path> secure)) {
      top.close();
      throw new FileSystemException(given.toString(), null, "local storage needs Linux");
    }
    StorageFolder reached = new StorageFolder(given, secure);
    if (!folder.equals(given)) {
      for (Path name : given.relativize(folder)) {
        try (StorageFolder parent = reached) {
          reached = parent.child(name);
        }
      }
    }
    return reached;
  }

  /** Fails if {@code path} is a symbolic link, a pipe or a device. It may be missing. */
  public static void requireNoLink(Path path) throws IOException {
    try {
      requireNoLink(path, Files.readAttributes(path, PosixFileAttributes.class, NOFOLLOW_LINKS));
    } catch (NoSuchFileException missing) {
      // Whoever needs it will say so.
    }
  }

  /** Also fails if {@code file} has a hard link, through which a change would show elsewhere. */
  public static void requireSoleName(Path file) throws IOException {
    requireNoLink(file);
    if (Files.exists(file) && !Files.getAttribute(file, "unix:nlink", NOFOLLOW_LINKS).equals(1)) {
      throw new FileSystemException(
          file.toString(), null, "it has another hard link; put a copy in its place");
    }
  }

  /** Fails if the name is taken. The channel reads and writes, and only the owner has access. */
  public FileChannel create(Path file) throws IOException {
    return channel(file, Set.of(CREATE_NEW, READ, WRITE));
  }

  /** Opens a file that has no other name, with the position at its end. */
  public FileChannel append(Path file) throws IOException {
    requireSoleName(path.resolve(file.getFileName()));
    FileChannel channel = channel(file, Set.of(READ, WRITE, NOFOLLOW_LINKS));
    try {
      requireSoleName(path.resolve(file.getFileName()));
      return channel.position(channel.size());
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  /** Opens or makes a file that is only ever locked. */
  public FileChannel openToLock(Path file) throws IOException {
    requireNoLink(path.resolve(file.getFileName()));
    // An open for both reading and writing never waits for a pipe.
    return channel(file, Set.of(CREATE, READ, WRITE, NOFOLLOW_LINKS));
  }

  /** For the times, mode and owner of a file or folder. */
  public PosixFileAttributeView attributesOf(Path entry) throws IOException {
    PosixFileAttributeView view = view(entry);
    requireNoLink(path.resolve(entry.getFileName()), view.readAttributes());
    return view;
  }

  /** Atomically, and in place of any file that has the new name. */
  public void move(Path from, StorageFolder into, Path to) throws IOException {
    stream.move(from.getFileName(), into.stream, to.getFileName());
  }

  /** Deletes a file, or a link and not what it leads to. False if there is none. */
  public boolean delete(Path file) throws IOException {
    try {
      stream.deleteFile(file.getFileName());
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** Like {@link #delete}, but also deletes a folder: an empty one, or any if {@code recursive}. */
  public boolean deleteEntry(Path entry, boolean recursive) throws IOException {
    if (find(entry).filter(PosixFileAttributes::isDirectory).isEmpty()) {
      return delete(entry);
    }
    if (recursive) {
      try (StorageFolder folder = child(entry.getFileName())) {
        for (Path each : folder.list()) {
          folder.deleteEntry(each, true);
        }
      }
    }
    stream.deleteDirectory(entry.getFileName());
    return true;
  }

  /** The bare names of what it holds. */
  public List<Path> list() throws IOException {
    try (DirectoryStream<Path> entries = stream.newDirectoryStream(SELF)) {
      List<Path> names = new ArrayList<>();
      entries.forEach(entry -> names.add(entry.getFileName()));
      return names;
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
  }

  /** Makes the changes to its names durable. */
  public void sync() throws IOException {
    try (FileChannel self = channel(SELF, Set.of(READ))) {
      self.force(true);
    }
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }

  private StorageFolder child(Path name) throws IOException {
    Path child = path.resolve(name);
    PosixFileAttributes found =
        find(name).orElseThrow(() -> new NoSuchFileException(child.toString()));
    requireNoLink(child, found);
    if (!found.isDirectory()) {
      throw new NotDirectoryException(child.toString());
    }
    return new StorageFolder(child, stream.newDirectoryStream(name, NOFOLLOW_LINKS));
  }

  private Optional<PosixFileAttributes> find(Path entry) throws IOException {
    try {
      return Optional.of(view(entry).readAttributes());
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private PosixFileAttributeView view(Path entry) {
    return stream.getFileAttributeView(
        entry.getFileName(), PosixFileAttributeView.class, NOFOLLOW_LINKS);
  }

  private FileChannel channel(Path file, Set<OpenOption> options) throws IOException {
    return (FileChannel)
        stream.newByteChannel(file.getFileName(), options, PrivateFiles.OWNER_ONLY);
  }

  private static void requireNoLink(Path path, PosixFileAttributes found) throws IOException {
    if (found.isSymbolicLink() || found.isOther()) {
      throw new FileSystemException(
          path.toString(),
          null,
          "it is a link, a pipe or a device; put the file or folder itself in its place");
    }
  }
}
