package org.shieldkv.hadoop.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.shieldkv.hadoop.internal.pins.CheckedFile;
import org.shieldkv.hadoop.internal.pins.Pin;
import org.shieldkv.hadoop.internal.pins.PinStorage;
import org.shieldkv.hadoop.internal.pins.PinnedNamespace;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.text.Printable;

/**
 * Renames as HDFS does, and keeps each file's pin and the rule of {@link FileNames#isWriteOnce}.
 *
 * @param replaces whether {@code move} takes the name from a file that has it
 */
public record Renames(Mount mount, boolean replaces, Move move) {
  /** One of the storage's kinds of rename. */
  public interface Move {
    boolean run(Path source, Path target) throws IOException;
  }

  /** With {@code goesInside}, a folder at {@code target} takes the source in. */
  public boolean rename(Path source, Path target, boolean goesInside) throws IOException {
    FileNames.requireLoadable(target);
    Fencing.fence(mount.storage(), source);
    if (source.equals(target)) {
      return move.run(source, target);
    }
    boolean isPinned = names().willBePinned(target) || names().isPinned(source);
    if (!isPinned && (FileNames.isWriteOnce(source) || !FileNames.isWriteOnce(target))) {
      return names().moveUnpinned(source, target, () -> move.run(source, target));
    }
    CheckedFile found = names().findIfPresent(source).orElse(null);
    CheckedFile there = names().findIfPresent(target).orElse(null);
    if (found != null && there != null && there.status().isDirectory() && goesInside) {
      return rename(source, PinStorage.child(target, source.getName()), false);
    }
    if (!isPinned) {
      return (found != null && found.status().isFile() && needsCopy(source, target))
          ? copy(found, source, target)
          : names().moveUnpinned(source, target, () -> move.run(source, target));
    }
    if (found == null || (there != null && !replaces) || PinStorage.contains(source, target)) {
      return false;
    }
    try {
      return hasFolder(target) && moveFound(found, source, target);
    } catch (FileNotFoundException goneMeanwhile) {
      if (names().findIfPresent(source).isEmpty()) {
        throw goneMeanwhile;
      }
      return false;
    }
  }

  /** Only HDFS refuses to make the target's folder. */
  private boolean hasFolder(Path target) throws IOException {
    return mount.storage() instanceof RawLocalFileSystem
        ? names().makeFolders(target.getParent(), FsPermission.getDirDefault())
        : names()
            .findIfPresent(target.getParent())
            .filter(found -> found.status().isDirectory())
            .isPresent();
  }

  private boolean moveFound(CheckedFile found, Path source, Path target) throws IOException {
    if (found.status().isFile() && needsCopy(source, target)) {
      return copy(found, source, target);
    }
    if (found.status().isFile() || names().movesWhole(source, target)) {
      return names().move(found, source, target, replaces, () -> move.run(source, target));
    }
    // Its files are pinned in another way there, or not at all.
    names().makeFolders(target, found.status().getPermission());
    for (CheckedFile child : names().list(source)) {
      String name = child.status().getPath().getName();
      if (!rename(PinStorage.child(source, name), PinStorage.child(target, name), false)) {
        throw new IOException(
            Printable.of(source) + " has been moved only in part; move the rest again");
      }
    }
    return names().delete(source, true);
  }

  /** A log that gets a write-once name, as in a bulk load, and a file that leaves its root. */
  private boolean needsCopy(Path source, Path target) throws IOException {
    boolean getsChunks = FileNames.isWriteOnce(target) && !FileNames.isWriteOnce(source);
    boolean leaves = names().isPinned(source) && !names().admitsRooted(target);
    if (!getsChunks && !leaves) {
      return false;
    }
    try (StoredFile file = StoredFile.open(mount.storage(), source)) {
      Classification found = file.classify().orElse(null);
      if (found == null) {
        return getsChunks;
      }
      FileHeader header = found.header().orElse(null);
      return header != null
          && ((getsChunks && header.layout() == Layout.LOG)
              || (leaves && FileContent.isRooted(header)));
    }
  }

  private boolean copy(CheckedFile found, Path source, Path target) throws IOException {
    if (mount.isBeingWritten(source)) {
      throw new IOException(
          Printable.of(source)
              + " is still open, and cannot get the name of an HFile or leave its root; close it first");
    }
    Path copy = PinStorage.temporaryBeside(source);
    Pin pin;
    try (InputStream content = ContentStream.open(mount, source, false)) {
      pin =
          Rewriter.encrypt(
              mount, content, found.status(), copy, Rewriter.Form.fresh(mount, target));
    }
    boolean moved = false;
    try {
      moved = names().moveIn(pin, target, replaces, () -> move.run(copy, target));
    } finally {
      if (!moved) {
        mount.storage().delete(copy, false);
      }
    }
    if (moved) {
      names().delete(source, false);
    }
    return moved;
  }

  private PinnedNamespace names() {
    return mount.names();
  }
}
