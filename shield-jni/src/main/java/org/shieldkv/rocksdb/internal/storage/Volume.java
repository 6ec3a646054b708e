package org.shieldkv.rocksdb.internal.storage;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.shieldkv.internal.format.PositionedInput;

/** The calls that maintenance makes on the stored bytes, on the local disk or on HDFS. */
public interface Volume {
  /** A pipe or a device is neither a folder nor regular. */
  record Attributes(long bytes, Instant modified, boolean isFolder, boolean isRegular) {}

  /** An open file, which stays the same one if its name is given to another. */
  interface Input extends PositionedInput, Closeable {}

  /** Makes the file that takes another's place. */
  interface Rewrite {
    void write(PositionedInput old, BufferedOutput target) throws IOException;

    /** Reads back what was written, which is durable by then. */
    void check(PositionedInput written) throws IOException;
  }

  /** What became of a file that was to be replaced. */
  enum Replacement {
    /** It was deleted first. One that is deleted in the instant before the rename comes back. */
    VANISHED,
    REPLACED,
    /** It lives on under a hard link. */
    REPLACED_HERE_ONLY
  }

  /** Throws {@link NoSuchFileException} for a missing one, as {@link #open} does. */
  Attributes attributesOf(Path path) throws IOException;

  /** Empty for what is missing, or no folder. */
  List<Path> children(Path folder) throws IOException;

  Input open(Path file) throws IOException;

  /** Makes the changes to a folder's names durable. */
  void sync(Path folder) throws IOException;

  /** It follows no link below {@code given}, which is the folder that the user named. */
  void delete(Path given, Path file) throws IOException;

  /**
   * Whenever the process dies, the name holds the whole old file or the whole new one, and at most
   * a {@link TemporaryNames temporary file} is left. Links are treated as by {@link #delete}.
   *
   * @param keepsTime whether the new file should get, within seconds, the old modification time
   */
  Replacement replace(Path given, Path file, boolean keepsTime, Rewrite rewrite) throws IOException;

  default Optional<Attributes> find(Path path) throws IOException {
    try {
      return Optional.of(attributesOf(path));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  default boolean isFolder(Path path) throws IOException {
    return find(path).filter(Attributes::isFolder).isPresent();
  }
}
