package org.shieldkv.hadoop.internal.maintenance;

import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.StoredFile;
import org.shieldkv.hadoop.internal.pins.PinStorage;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.Classification.Kind;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.maintenance.FileInfo;
import org.shieldkv.internal.maintenance.FileInfo.State;

/** A stored file of a root, and what its header claims. */
public record RootFile(FileStatus status, FileInfo info) {

  static RootFile of(Mount mount, FileStatus status) throws IOException {
    Path path = status.getPath();
    String name = path.toUri().getPath();
    long bytes = status.getLen();
    String kind = kindOf(path);
    Instant modified = Instant.ofEpochMilli(status.getModificationTime());
    try (StoredFile file = StoredFile.open(mount.storage(), path)) {
      Classification found = file.classify().orElse(null);
      boolean isOpen =
          (found == null || found.kind() != Kind.PLAINTEXT)
              && file.size() < FileHeader.BYTES
              && mount.isBeingWritten(path);
      if (found != null && !isOpen) {
        return new RootFile(status, FileInfo.of(name, kind, bytes, modified, found));
      }
      State state = isOpen ? State.OPEN : State.EMPTY;
      return new RootFile(
          status,
          new FileInfo(name, kind, state, bytes, modified, Optional.empty(), Optional.empty()));
    }
  }

  public Path path() {
    return status.getPath();
  }

  public State state() {
    return info.state();
  }

  private static String kindOf(Path path) {
    if (PinStorage.isHidden(path)) {
      return "pins";
    }
    if (FileNames.isTable(path)) {
      return "table";
    }
    return FileNames.isWriteOnce(path) ? "hfile" : "other";
  }
}
