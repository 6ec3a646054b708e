package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files that are mapped into this process. */
final class LoadedLibraries {
  private static final String DELETED = " (deleted)";

  private record Mapping(long start, long end, String path) {
    /** Parses a line of {@code /proc/self/maps} that names a file. */
    static Mapping parse(String line) {
      int dash = line.indexOf('-');
      return new Mapping(
          Long.parseUnsignedLong(line, 0, dash, 16),
          Long.parseUnsignedLong(line, dash + 1, line.indexOf(' '), 16),
          line.substring(line.indexOf('/')));
    }
  }

  private LoadedLibraries() {}

  /** Where a library with {@code namePart} in its name was loaded from. The file may be gone. */
  static Optional<String> pathOf(String namePart) throws IOException {
    return mappings(namePart).stream()
        .map(Mapping::path)
        .map(path -> path.replaceFirst(Pattern.quote(DELETED) + "$", ""))
        .findFirst();
  }

  /**
   * The file of the library with {@code namePart} in its name that made the C++ object at {@code
   * address}. Several class loaders may each have loaded a copy.
   */
  static Optional<Path> makerOf(long address, String namePart) throws IOException {
    List<Mapping> mappings = mappings(namePart);
    if (mappings.stream().map(Mapping::path).distinct().count() > 1) {
      long virtualTable = pointerAt(address);
      mappings =
          mappings.stream()
              .filter(m -> m.start() <= virtualTable && virtualTable < m.end())
              .toList();
    }
    return mappings.isEmpty() ? Optional.empty() : reach(mappings.get(0).path());
  }

  /** A deleted file can still be opened through a descriptor, if the process has one. */
  private static Optional<Path> reach(String path) throws IOException {
    if (!path.endsWith(DELETED)) {
      return Optional.of(Path.of(path)).filter(Files::exists);
    }
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return descriptors.filter(descriptor -> leadsTo(descriptor, path)).findFirst();
    }
  }

  private static boolean leadsTo(Path descriptor, String path) {
    try {
      return Files.readSymbolicLink(descriptor).toString().equals(path);
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }

  private static List<Mapping> mappings(String namePart) throws IOException {
    return new String(Files.readAllBytes(Path.of("/proc/self/maps")), UTF_8)
        .lines()
        .filter(line -> line.contains("/") && line.indexOf(namePart, line.lastIndexOf('/')) >= 0)
        .map(Mapping::parse)
        .toList();
  }

  private static long pointerAt(long address) throws IOException {
    try (RandomAccessFile memory = new RandomAccessFile("/proc/self/mem", "r")) {
      memory.seek(address);
      return Long.reverseBytes(memory.readLong());
    }
  }
}
