package org.shieldkv.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.Jazzer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs Jazzer, seeded and in another JVM, on the static method {@code fuzzerTestOneInput(byte[])}
 * of a test class. An input that fails is saved in the module's {@code target}.
 */
public final class Fuzzer {
  private final Class<?> target;
  private final Path scratch;
  private final List<String> arguments = new ArrayList<>();
  private final Path corpus;
  private int seeds;

  /** The target finds {@code scratch} again with {@link #scratch(String)}. */
  public Fuzzer(Class<?> target, Path scratch) throws IOException {
    this.target = target;
    this.scratch = scratch;
    this.corpus = Files.createDirectory(scratch.resolve("corpus"));
    arguments.add(corpus.toString());
  }

  /** In the target's JVM, a file in the scratch folder. */
  public static Path scratch(String name) {
    return Path.of(System.getProperty("java.io.tmpdir"), name);
  }

  public Fuzzer seed(byte[] input) throws IOException {
    Files.write(corpus.resolve("seed-" + seeds++), input);
    return this;
  }

  public Fuzzer seed(String input) throws IOException {
    return seed(input.getBytes(UTF_8));
  }

  public Fuzzer seedsIn(Path folder) {
    arguments.add(folder.toString());
    return this;
  }

  /** Adds an option of Jazzer or libFuzzer. */
  public Fuzzer option(String option) {
    arguments.add(0, option);
    return this;
  }

  /** Tries 2,000 inputs, or {@code longRuns} in the long mode. */
  public void run(int longRuns) throws IOException, InterruptedException {
    int runs = TestMode.quickOrLong(2000, longRuns);
    Stream<String> usual =
        Stream.of(
            "--target_class=" + target.getName(),
            "--instrumentation_includes=org.shieldkv.**",
            "--custom_hook_includes=org.shieldkv.**",
            "--reproducer_path=target",
            "-artifact_prefix=target/",
            "-timeout=60",
            "-seed=1",
            "-runs=" + runs);
    String output =
        ChildJvm.likeThisOne()
            .flag("-Djava.io.tmpdir=" + scratch)
            .run(0, Jazzer.class.getName(), Stream.concat(usual, arguments.stream()).toArray());

    // libFuzzer runs an input again if it suspects a leak, and counts that too.
    assertTrue(
        Integer.parseInt(output.replaceFirst("(?s).*Done (\\d+) runs.*", "$1")) >= runs, output);
    output
        .lines()
        .filter(line -> line.contains("DONE"))
        .forEach(line -> System.out.println(target.getSimpleName() + " " + line));
  }
}
