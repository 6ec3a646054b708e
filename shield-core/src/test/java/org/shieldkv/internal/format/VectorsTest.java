package org.shieldkv.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;
import static org.shieldkv.internal.format.Samples.KEYS;
import static org.shieldkv.internal.format.Samples.STORE;
import static org.shieldkv.internal.format.Samples.content;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;

/** Holds this implementation to the files that the C++ one is held to. */
class VectorsTest {
  private static final Path FOLDER = Path.of("src/test/vectors");

  static Stream<String> files() throws IOException {
    return lines("file ");
  }

  static Stream<String> cases() throws IOException {
    return lines("case ");
  }

  @ParameterizedTest
  @MethodSource("files")
  void theWriterReproducesEachVectorAndTheReaderReadsIt(String line) throws IOException {
    List<String> words = List.of(line.split(" +", -1));
    MemoryFile written = new MemoryFile(words.get(1));
    Cipher cipher = Cipher.valueOf(words.get(2).toUpperCase(Locale.ROOT).replace('-', '_'));
    NewFile file = new NewFile(written.path, STORE, cipher);
    List<String> steps = words.subList(4, words.size());
    int length =
        words.get(3).equals("log")
            ? writeLog(written, file, steps)
            : writeChunked(written, file, steps);
    // A new line in vectors.txt gets its file from: mvn test -Dvectors.create
    Path vector = FOLDER.resolve(written.path + ".bin");
    if (System.getProperty("vectors.create") != null && !Files.exists(vector)) {
      Files.write(vector, written.bytes);
    }

    MemoryFile stored = load(written.path);
    assertThat(written.bytes).isEqualTo(stored.bytes);
    assertThat(stored.readAll()).isEqualTo(content(0, length));
    assertThat(stored.length()).isEqualTo(length);
    assertThat(stored.verify().isDamaged()).isFalse();
  }

  @ParameterizedTest
  @MethodSource("cases")
  void eachChangeHasItsOutcome(String line) throws IOException {
    String[] words = line.split(" +", -1);
    MemoryFile changed = change(load(words[1]), words[2]);

    if (Character.isDigit(words[3].charAt(0))) {
      int length = Integer.parseInt(words[3]);
      assertThat(changed.readAll()).isEqualTo(content(0, length));
      assertThat(changed.verify().contentBytes()).isEqualTo(length);
      assertThat(changed.verify().isDamaged()).isFalse();
    } else {
      assertRefused(Reason.valueOf(words[3].toUpperCase(Locale.ROOT)), changed::readAll)
          .hasMessageContaining(words[1]);
      if (words[3].equals("damaged")) {
        assertThat(changed.verify().isDamaged()).isTrue();
      }
    }
  }

  private static Stream<String> lines(String prefix) throws IOException {
    return Files.readAllLines(FOLDER.resolve("vectors.txt")).stream()
        .filter(line -> line.startsWith(prefix));
  }

  private static MemoryFile load(String name) throws IOException {
    MemoryFile file = new MemoryFile(name);
    file.bytes = Files.readAllBytes(FOLDER.resolve(name + ".bin"));
    return file;
  }

  private static int writeChunked(MemoryFile output, NewFile file, List<String> steps)
      throws IOException {
    int length = 0;
    try (ChunkedWriter writer = ChunkedWriter.create(output, file, KEYS, Samples.counting())) {
      for (String step : steps) {
        if (step.equals("close")) {
          writer.finish();
        } else {
          writer.append(content(length, argument(step, 1)), 0, argument(step, 1));
          length += argument(step, 1);
        }
      }
    }
    return length;
  }

  private static int writeLog(MemoryFile output, NewFile file, List<String> steps)
      throws IOException {
    IntFunction<byte[]> salts = Samples.counting();
    LogWriter log = LogWriter.create(output, file, KEYS, salts);
    for (String step : steps) {
      switch (verb(step)) {
        case "append" -> Samples.grow(log, argument(step, 1));
        case "sync" -> log.sync();
        case "meta" -> {
          byte[] body = new byte[argument(step, 1)];
          Arrays.fill(body, (byte) 0xEE);
          log.appendMetadata(body);
        }
        case "close" -> log.finish();
        case "seal" -> log.sealWithoutSync();
        case "reopen" -> {
          log.close();
          log = LogWriter.reopen(output, output, new FileName(file.path()), STORE, KEYS, salts);
        }
        default -> throw new IllegalArgumentException(step);
      }
    }
    log.close();
    return (int) log.length();
  }

  private static MemoryFile change(MemoryFile file, String change) {
    int first = argument(change, 1);
    return switch (verb(change)) {
      case "flip" -> file.flipped(first);
      case "cut" -> file.resized(first);
      case "extend" -> file.resized(file.bytes.length + first);
      case "zero" -> file.zeroed(first, argument(change, 2));
      case "patch" -> {
        file.bytes[first] = (byte) argument(change, 2);
        System.arraycopy(Sha256.digest(file.bytes, 1020), 0, file.bytes, 1020, 4);
        yield file;
      }
      default -> throw new IllegalArgumentException(change);
    };
  }

  private static String verb(String step) {
    return step.split(":", -1)[0];
  }

  private static int argument(String step, int index) {
    return Integer.parseInt(step.split(":", -1)[index]);
  }
}
