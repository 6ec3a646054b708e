package org.shieldkv.hadoop.internal.maintenance;

import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.StoredFile;
import org.shieldkv.hadoop.internal.pins.PinStorage;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.Classification.Kind;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.keys.KeyId;

/**
 * A stored file, and what its header claims.
 *
 * @param name its path from the folder that was named
 * @param problem why the header cannot be read, if it is damaged or from a newer SHIELD
 */
public record RootFile(
    String name,
    FileStatus status,
    State state,
    Optional<FileHeader> header,
    Optional<ShieldException> problem) {
  /** What a file is. */
  public enum State {
    ENCRYPTED,
    PLAINTEXT,
    /** HBase has many: links, and marks of sequence ids. They need no key. */
    EMPTY,
    /** Still being written, or left so by a crash, and without a whole header. */
    OPEN,
    DAMAGED,
    UNSUPPORTED
  }

  static RootFile of(Mount mount, String name, FileStatus status) throws IOException {
    try (StoredFile file = StoredFile.open(mount.storage(), status.getPath())) {
      Classification found = file.classify().orElse(null);
      if (found != null && found.header().isPresent()) {
        return new RootFile(name, status, State.ENCRYPTED, found.header(), Optional.empty());
      }
      State state;
      if (found != null && found.kind() == Kind.PLAINTEXT) {
        state = State.PLAINTEXT;
      } else if (file.size() < FileHeader.BYTES && mount.isBeingWritten(status.getPath())) {
        state = State.OPEN;
      } else if (found == null) {
        state = State.EMPTY;
      } else {
        state = found.kind() == Kind.UNSUPPORTED ? State.UNSUPPORTED : State.DAMAGED;
        return new RootFile(name, status, state, Optional.empty(), found.refusal());
      }
      return new RootFile(name, status, state, Optional.empty(), Optional.empty());
    }
  }

  public Path path() {
    return status.getPath();
  }

  public String kind() {
    if (PinStorage.isHidden(path())) {
      return "pins";
    }
    if (FileNames.isTable(path())) {
      return "table";
    }
    return FileNames.isWriteOnce(path()) ? "hfile" : "other";
  }

  public Optional<KeyId> key() {
    return header.map(FileHeader::keyId);
  }
}
