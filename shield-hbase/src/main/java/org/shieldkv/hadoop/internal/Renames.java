package org.shieldkv.hadoop.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.text.Printable;

/** Keeps the rule of {@link FileNames#isWriteOnce} through renames. */
public final class Renames {
  /** One of the storage's kinds of rename, to a target that the caller has chosen. */
  public interface Move {
    boolean from(Path source) throws IOException;
  }

  private Renames() {}

  /** A log that gets a write-once name, as in a bulk load, is copied into chunks on the way. */
  public static boolean rename(Mount mount, Path source, Path target, Move move)
      throws IOException {
    FileSystem storage = mount.storage();
    FileNames.requireLoadable(target);
    Fencing.fence(storage, source);
    if (FileNames.isWriteOnce(source)
        || !FileNames.isWriteOnce(target)
        || !needsChunks(mount, source, target)) {
      return move.from(source);
    }
    if (mount.isBeingWritten(source)) {
      throw new IOException(
          Printable.of(source)
              + " is still open, and cannot get the name of an HFile; close it first");
    }
    // HBase passes over a name with a dash, should a crash leave this behind.
    Path copy = new Path(source.getParent(), "_shield-" + UUID.randomUUID());
    Rewriter.encrypt(mount, storage.getFileStatus(source), false, copy, target);
    boolean moved = false;
    try {
      moved = move.from(copy);
    } finally {
      storage.delete(moved ? source : copy, false);
    }
    return moved;
  }

  private static boolean needsChunks(Mount mount, Path source, Path target) throws IOException {
    FileSystem storage = mount.storage();
    if (!isKind(storage, source, FileStatus::isFile)
        || isKind(storage, target, FileStatus::isDirectory)) {
      return false;
    }
    try (StoredFile file = StoredFile.open(storage, source)) {
      return file.classify()
          .map(found -> found.header().filter(header -> header.layout() == Layout.LOG).isPresent())
          .orElse(true);
    }
  }

  private static boolean isKind(FileSystem storage, Path path, Predicate<FileStatus> kind)
      throws IOException {
    try {
      return kind.test(storage.getFileStatus(path));
    } catch (FileNotFoundException e) {
      return false;
    }
  }
}
