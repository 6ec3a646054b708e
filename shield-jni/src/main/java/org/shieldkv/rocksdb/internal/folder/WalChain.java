package org.shieldkv.rocksdb.internal.folder;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.shieldkv.internal.format.ChannelFile;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.LogFrames;
import org.shieldkv.internal.rewrite.Contents;

/**
 * Tells whether a write-ahead log has lost its end, from the length that the next log states for
 * it. It reaches the verdict that {@code fs/wal_chain.cc} reaches during recovery.
 */
public final class WalChain {
  private static final int PREDECESSOR_KIND = 1;
  private static final int PREDECESSOR_BYTES = 17;

  /** What is missing after a log. */
  public enum Gap {
    NONE,
    /** Power loss does this. Recovery stops there, and so keeps a prefix of the writes. */
    UNSYNCED,
    SYNCED
  }

  private interface Question<T> {
    T ask(LogFrames frames) throws IOException;
  }

  /** The start of a log that has frames. {@code number} is 0 if it names no predecessor. */
  private record Claim(long number, long length, boolean synced) {}

  private WalChain() {}

  /**
   * The gap after {@code wal}, which is one of {@code members}. While the database is open, the
   * answer holds only if the manifest still needs that log afterwards.
   */
  public static Gap after(Member wal, List<Member> members, Contents contents) throws IOException {
    for (Member later : members) {
      if (later.kind() == FileKind.WAL
          && later.number() > wal.number()
          && Objects.equals(later.path().getParent(), wal.path().getParent())) {
        // The claim is read first: by the time that it is made, the log before it is complete.
        Optional<Claim> claim = read(later, contents, WalChain::claimOf).flatMap(found -> found);
        if (claim.isPresent()) {
          Optional<Gap> gap = read(wal, contents, frames -> judge(wal, frames, claim.get()));
          return gap.isPresent() ? gap.get() : judgeWithoutFrames(wal, claim.get());
        }
      }
    }
    return Gap.NONE;
  }

  private static Gap judge(Member wal, LogFrames frames, Claim claim) throws IOException {
    boolean more = claim.number() >= wal.number();
    while (more) {
      more = frames.next();
    }
    return frames.isSealed() ? Gap.NONE : compare(wal, frames.length(), claim);
  }

  /** A log that never got its header is empty; a plaintext one has no part in the chain. */
  private static Gap judgeWithoutFrames(Member wal, Claim claim) throws IOException {
    try {
      boolean empty = Classification.of(wal.path()).kind() == Classification.Kind.UNFINISHED;
      return empty ? compare(wal, 0, claim) : Gap.NONE;
    } catch (NoSuchFileException deleted) {
      return Gap.NONE;
    }
  }

  private static Gap compare(Member wal, long length, Claim claim) {
    if (claim.number() != wal.number()) {
      Path between =
          wal.path().resolveSibling(String.format(Locale.ROOT, "%06d.log", claim.number()));
      return claim.number() > wal.number() && Files.notExists(between) ? Gap.UNSYNCED : Gap.NONE;
    }
    if (claim.length() <= length) {
      return Gap.NONE;
    }
    return claim.synced() ? Gap.SYNCED : Gap.UNSYNCED;
  }

  private static Optional<Claim> claimOf(LogFrames frames) throws IOException {
    if (!frames.next()) {
      return Optional.empty();
    }
    ByteBuffer record = ByteBuffer.wrap(frames.body()).order(LITTLE_ENDIAN);
    if (!frames.isMetadata()
        || record.remaining() != PREDECESSOR_BYTES
        || record.get() != PREDECESSOR_KIND) {
      return Optional.of(new Claim(0, 0, false));
    }
    return Optional.of(new Claim(record.getLong(), record.getLong(), frames.claimsSync()));
  }

  /** Empty unless the file is there, and is an encrypted log. */
  private static <T> Optional<T> read(Member wal, Contents contents, Question<T> question)
      throws IOException {
    String path = wal.path().toString();
    try (ChannelFile input = ChannelFile.forReading(wal.path())) {
      FileHeader header = Classification.of(input, path).header().orElse(null);
      if (header == null || header.layout() != Layout.LOG) {
        return Optional.empty();
      }
      try (LogFrames frames =
          LogFrames.open(input, path, header, contents.store(), contents.keys())) {
        return Optional.of(question.ask(frames));
      }
    } catch (NoSuchFileException deleted) {
      return Optional.empty();
    }
  }
}
