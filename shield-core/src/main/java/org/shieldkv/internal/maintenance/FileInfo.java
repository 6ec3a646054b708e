package org.shieldkv.internal.maintenance;

import java.time.Instant;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.keys.KeyId;

/**
 * A stored file, and what its header claims. Reading that needs no key, and so proves nothing.
 *
 * @param kind a word for what the file is to its database, such as "table"
 * @param bytes its size on the storage
 * @param problem why the header cannot be read, if it is damaged or from a newer SHIELD
 */
public record FileInfo(
    String path,
    String kind,
    State state,
    long bytes,
    Instant modified,
    Optional<FileHeader> header,
    Optional<ShieldException> problem) {

  /** What a file is. */
  public enum State {
    ENCRYPTED,
    PLAINTEXT,
    /** A log of RocksDB whose header a crash cut short. It reads as empty. */
    UNFINISHED,
    /** HBase has many: links, and marks of sequence ids. They need no key. */
    EMPTY,
    /** HBase is writing it, or has crashed, and its header is not whole. */
    OPEN,
    DAMAGED,
    UNSUPPORTED
  }

  public static FileInfo of(
      String path, String kind, long bytes, Instant modified, Classification found) {
    State state = State.valueOf(found.kind().name());
    Optional<ShieldException> problem = found.refusal().filter(any -> state != State.PLAINTEXT);
    return new FileInfo(path, kind, state, bytes, modified, found.header(), problem);
  }

  public Optional<KeyId> key() {
    return header.map(FileHeader::keyId);
  }

  public boolean is(State other) {
    return state == other;
  }
}
