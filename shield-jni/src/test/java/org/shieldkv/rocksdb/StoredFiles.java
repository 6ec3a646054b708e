package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Looks at, copies and spoils the files under a folder. {@code LOCK} is never opened. */
final class StoredFiles {
  private StoredFiles() {}

  static List<Path> under(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      return tree.filter(Files::isRegularFile).filter(f -> !f.endsWith("LOCK")).sorted().toList();
    }
  }

  /** The first file, directly in {@code folder}, whose name has {@code part} in it. */
  static Path first(Path folder, String part) throws IOException {
    return named(folder, part).get(0);
  }

  static List<Path> named(Path folder, String part) throws IOException {
    return under(folder).stream()
        .filter(file -> file.getParent().equals(folder))
        .filter(file -> file.getFileName().toString().contains(part))
        .toList();
  }

  static Map<Path, String> contents(Path folder) throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    for (Path file : under(folder)) {
      contents.put(file, Files.readString(file, ISO_8859_1));
    }
    return contents;
  }

  /** Those with anything in them that do not start with SHIELD's magic. */
  static List<Path> plaintext(Path folder) throws IOException {
    return contents(folder).entrySet().stream()
        .filter(file -> !file.getValue().isEmpty() && !file.getValue().startsWith("SHIELD", 1))
        .map(Map.Entry::getKey)
        .toList();
  }

  static Path copy(Path from, Path to) {
    try {
      for (Path file : under(from)) {
        Path copy = to.resolve(from.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
      return to;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void flip(Path file, long position) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[(int) position] ^= 1;
    Files.write(file, bytes);
  }

  static void cut(Path file, long size) throws IOException {
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) size));
  }
}
