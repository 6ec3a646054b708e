package org.shieldkv.hadoop.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.functional.ConsumerRaisingIOE;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.files.StorageFolder;

/**
 * A local disk on which no planted link steers a write or a deletion elsewhere. No file is written
 * through a link under its own name. Below a {@linkplain #addRoot root}, no folder may be a link
 * either; elsewhere, folders are taken to be the user's choice.
 */
public final class ConfinedLocalFileSystem extends RawLocalFileSystem {
  private final Set<java.nio.file.Path> roots = ConcurrentHashMap.newKeySet();

  /** The user named {@code root}, and the storage decides what is below it. */
  public void addRoot(Path root) {
    roots.add(local(root));
  }

  /** Atomically and durably. */
  public void replace(Path source, Path target) throws IOException {
    try (StorageFolder from = folderOf(source);
        StorageFolder into = folderOf(target)) {
      from.move(local(source), into, local(target));
      into.sync();
    }
  }

  @Override
  public FSDataInputStream open(Path file, int bufferBytes) throws IOException {
    if (Files.exists(local(file))) {
      // Reading through a link is harmless, but opening a pipe would block for ever.
      StorageFolder.requireNoLink(local(file).toRealPath());
    }
    return super.open(file, bufferBytes);
  }

  /**
   * Hadoop's own runs {@code ls} for the owner, later, and fails unchecked if the file has gone.
   */
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus found = super.getFileStatus(path);
    try {
      Map<String, Object> unix = Files.readAttributes(local(path), "unix:mode,owner,group");
      return new FileStatus(
          found.getLen(),
          found.isDirectory(),
          found.getReplication(),
          found.getBlockSize(),
          found.getModificationTime(),
          found.getAccessTime(),
          new FsPermission((short) ((int) unix.getOrDefault("mode", 0) & 01777)),
          String.valueOf(unix.get("owner")),
          String.valueOf(unix.get("group")),
          found.getPath());
    } catch (NoSuchFileException e) {
      throw missing(path, e);
    }
  }

  /** Whoever walks a root to rewrite or clean it must not be led out of it. */
  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    if (isBelowRoot(path) && Files.isDirectory(local(path))) {
      StorageFolder.requireNoLink(local(path));
    }
    return super.listStatus(path);
  }

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path file, boolean append, @Nullable FsPermission permission) throws IOException {
    try (StorageFolder folder = folderOf(file)) {
      if (append) {
        return new SyncableOutput(folder.append(local(file)));
      }
      // The old file's other names, if it has any, keep its content.
      folder.delete(local(file));
      FileChannel channel = folder.create(local(file));
      try {
        setMode(
            folder.attributesOf(local(file)),
            Objects.requireNonNullElse(permission, FsPermission.getFileDefault())
                .applyUMask(FsPermission.getUMask(getConf())));
      } catch (IOException e) {
        channel.close();
        throw e;
      }
      return new SyncableOutput(channel);
    } catch (NoSuchFileException e) {
      throw missing(file, e);
    }
  }

  @Override
  protected boolean mkOneDirWithMode(Path path, java.io.File file, FsPermission permission)
      throws IOException {
    if (isBelowRoot(path)) {
      // Java cannot make a folder through a descriptor, so this is only a check.
      folderOf(path).close();
    }
    return super.mkOneDirWithMode(path, file, permission);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    try (StorageFolder folder = folderOf(path)) {
      return folder.deleteEntry(local(path), recursive);
    } catch (NoSuchFileException | NotDirectoryException e) {
      return false;
    }
  }

  /** Hadoop's own copies where a rename fails, and would bring in whatever a link leads to. */
  @Override
  public boolean rename(Path source, Path target) throws IOException {
    boolean isFolder = getFileStatus(source).isDirectory();
    boolean goesInside =
        Files.isDirectory(local(target))
            && !local(source).equals(local(target))
            && (!isFolder || listStatus(target).length > 0);
    Path to = goesInside ? new Path(target, source.getName()) : target;
    mkdirs(to.getParent());
    try (StorageFolder from = folderOf(source);
        StorageFolder into = folderOf(to)) {
      from.move(local(source), into, local(to));
      return true;
    } catch (AtomicMoveNotSupportedException otherDisk) {
      StorageFolder.requireNoLink(local(source));
      if (isFolder && isBelowRoot(source)) {
        throw new FileSystemException(
            source.toString(), to.toString(), "a folder cannot be moved to another disk");
      }
      return super.rename(source, target);
    } catch (NoSuchFileException e) {
      throw missing(source, e);
    }
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    if (isBelowRoot(path)) {
      change(path, view -> setMode(view, permission));
    } else {
      super.setPermission(path, permission);
    }
  }

  @Override
  public void setOwner(Path path, @Nullable String user, @Nullable String group)
      throws IOException {
    if (!isBelowRoot(path)) {
      super.setOwner(path, user, group);
      return;
    }
    UserPrincipalLookupService names = local(path).getFileSystem().getUserPrincipalLookupService();
    if (group != null) {
      change(path, view -> view.setGroup(names.lookupPrincipalByGroupName(group)));
    }
    if (user != null) {
      change(path, view -> view.setOwner(names.lookupPrincipalByName(user)));
    }
  }

  @Override
  public void setTimes(Path path, long modified, long accessed) throws IOException {
    if (isBelowRoot(path)) {
      change(path, view -> view.setTimes(timeOf(modified), timeOf(accessed), null));
    } else {
      super.setTimes(path, modified, accessed);
    }
  }

  private void change(Path path, ConsumerRaisingIOE<PosixFileAttributeView> change)
      throws IOException {
    try (StorageFolder folder = folderOf(path)) {
      change.accept(folder.attributesOf(local(path)));
    } catch (NoSuchFileException e) {
      throw missing(path, e);
    }
  }

  private StorageFolder folderOf(Path path) throws IOException {
    java.nio.file.Path parent = PrivateFiles.folderOf(local(path));
    return StorageFolder.open(rootAbove(path).orElse(parent), parent);
  }

  private boolean isBelowRoot(Path path) {
    return !roots.contains(local(path)) && rootAbove(path).isPresent();
  }

  private Optional<java.nio.file.Path> rootAbove(Path path) {
    java.nio.file.Path file = local(path);
    return roots.stream()
        .filter(root -> file.startsWith(root) && !file.equals(root))
        .max(Comparator.comparingInt(java.nio.file.Path::getNameCount));
  }

  private java.nio.file.Path local(Path path) {
    return pathToFile(path).toPath();
  }

  private static void setMode(PosixFileAttributeView view, FsPermission mode) throws IOException {
    view.setPermissions(
        PosixFilePermissions.fromString(
            mode.getUserAction().SYMBOL
                + mode.getGroupAction().SYMBOL
                + mode.getOtherAction().SYMBOL));
  }

  private static @Nullable FileTime timeOf(long epochMillis) {
    return epochMillis < 0 ? null : FileTime.fromMillis(epochMillis);
  }

  private static IOException missing(Path path, NoSuchFileException cause) {
    IOException missing = new FileNotFoundException(path + " or its folder does not exist");
    missing.initCause(cause);
    return missing;
  }
}
