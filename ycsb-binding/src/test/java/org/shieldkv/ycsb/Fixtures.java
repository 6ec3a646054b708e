package org.shieldkv.ycsb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Keys, properties and folders for the tests of the binding. */
public final class Fixtures {
  private Fixtures() {}

  public static Path keyFile(Path folder, long seed) throws IOException {
    byte[] key = new byte[32];
    new Random(seed).nextBytes(key);
    return Files.writeString(folder.resolve("key" + seed), HexFormat.of().formatHex(key));
  }

  /** A copy of {@code base} with each {@code NAME=VALUE} set. */
  public static Properties with(Properties base, String... assignments) {
    Properties properties = new Properties();
    properties.putAll(base);
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      properties.setProperty(parts[0], parts[1]);
    }
    return properties;
  }

  /** Every file of a folder by name, with one character for each byte. */
  public static Map<String, String> contents(Path folder) throws IOException {
    Map<String, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.put(file.getFileName().toString(), Files.readString(file, ISO_8859_1));
      }
    }
    return contents;
  }
}
