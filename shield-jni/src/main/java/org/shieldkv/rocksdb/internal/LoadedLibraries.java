package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The files that are mapped into this process. */
final class LoadedLibraries {
  private record Mapping(long start, String path) {}

  private final List<Mapping> mappings;

  /** Parses the text of {@code /proc/PID/maps}. */
  LoadedLibraries(String maps) {
    mappings =
        maps.lines()
            .filter(line -> line.contains("/"))
            .map(
                line ->
                    new Mapping(
                        Long.parseUnsignedLong(line, 0, line.indexOf('-'), 16),
                        line.substring(line.indexOf('/'))))
            .toList();
  }

  static LoadedLibraries ofThisProcess() throws IOException {
    return new LoadedLibraries(new String(Files.readAllBytes(Path.of("/proc/self/maps")), UTF_8));
  }

  boolean has(String namePart) {
    return nearest(namePart, 0).isPresent();
  }

  /**
   * The path of the library with {@code namePart} in its name that lies nearest to {@code address}.
   * Several class loaders may each have loaded a copy.
   */
  Optional<String> nearest(String namePart, long address) {
    return mappings.stream()
        .filter(mapping -> mapping.path().indexOf(namePart, mapping.path().lastIndexOf('/')) >= 0)
        .min(Comparator.comparingLong(mapping -> distance(mapping.start(), address)))
        .map(Mapping::path);
  }

  // A library's variables lie above its file's mappings, so one that starts higher is not it.
  private static long distance(long start, long address) {
    return start <= address ? address - start : Long.MAX_VALUE;
  }
}
