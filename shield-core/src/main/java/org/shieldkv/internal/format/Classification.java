package org.shieldkv.internal.format;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.shieldkv.ShieldException;

/**
 * What a file is, as far as that shows without a key.
 *
 * @param header present if the file is {@link Kind#ENCRYPTED}
 * @param refusal what opening the file would throw; absent if it is encrypted or unfinished
 */
public record Classification(
    Kind kind, Optional<FileHeader> header, Optional<ShieldException> refusal) {

  /** The outcomes of the checks on a header. */
  public enum Kind {
    ENCRYPTED,
    PLAINTEXT,
    /** A write-ahead log or info log whose header a crash cut short. It reads as empty. */
    UNFINISHED,
    /** This includes unfinished files of other names, and those that were once synced. */
    DAMAGED,
    /** Written by a newer SHIELD. */
    UNSUPPORTED
  }

  public static Classification of(Path file) throws IOException {
    try (ChannelFile input = ChannelFile.forReading(file)) {
      return of(input, file.toString());
    }
  }

  public static Classification of(PositionedInput input, String path) throws IOException {
    return of(input, new FileName(path));
  }

  public static Classification of(PositionedInput input, FileName name) throws IOException {
    try {
      Optional<FileHeader> header = readHeader(input, name);
      return new Classification(
          header.isPresent() ? Kind.ENCRYPTED : Kind.UNFINISHED, header, Optional.empty());
    } catch (ShieldException e) {
      Kind kind =
          switch (e.reason()) {
            case PLAINTEXT -> Kind.PLAINTEXT;
            case DAMAGED -> Kind.DAMAGED;
            case UNSUPPORTED -> Kind.UNSUPPORTED;
            default -> throw e;
          };
      return new Classification(kind, Optional.empty(), Optional.of(e));
    }
  }

  /** Whether a file of unknown kind is one of SHIELD's, be it whole or not. */
  public static boolean isShieldFile(PositionedInput input) throws IOException {
    byte[] start = readStart(input);
    return FileHeader.isUnfinished(start)
        ? start.length > 0 && FileHeader.startsLikeMagic(start)
        : of(input, "file").kind() != Kind.PLAINTEXT;
  }

  /** Whether the file ends inside its header, or is empty. */
  public static boolean endsInHeader(PositionedInput input) throws IOException {
    return input.size() < FileHeader.BYTES && FileHeader.startsLikeMagic(readStart(input));
  }

  /** Returns nothing for an unfinished log, and throws for any other file without a good header. */
  static Optional<FileHeader> readHeader(PositionedInput input, FileName name) throws IOException {
    byte[] start = readStart(input);
    if (FileHeader.isUnfinished(start) && name.mayBeUnfinished()) {
      if (new MarkSearch(input, mark -> true).first(0, mark -> mark.synced() > 0) == null) {
        return Optional.empty();
      }
      // A live writer may have got that far since the first look.
      start = readStart(input);
    }
    if (FileHeader.isUnfinished(start)) {
      throw new DamageException(name, 0, "its header is cut short or blank");
    }
    return Optional.of(FileHeader.parse(name, start));
  }

  private static byte[] readStart(PositionedInput input) throws IOException {
    byte[] start = new byte[FileHeader.BYTES];
    return Arrays.copyOf(start, input.read(0, start, 0, start.length));
  }
}
