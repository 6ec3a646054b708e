package org.shieldkv.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs Jazzer, seeded and in another JVM, on the static method {@code fuzzerTestOneInput(byte[])} of
 * a test class. An input that fails is saved in the module's {@code target}.
 */
public final class Fuzzer {
  private final Class<?> target;
  private final Path scratch;
  private final List<String> arguments = new ArrayList<>();
  private final Path corpus;
  private int seeds;

  /** The target finds {@code scratch} again with {@link #scratch()}. */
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
    int runs = "long".equals(System.getProperty("shield.test.mode")) ? longRuns : 2000;
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-Djava.io.tmpdir=" + scratch,
            "-cp",
            System.getProperty("java.class.path"),
            Jazzer.class.getName(),
            "--target_class=" + target.getName(),
            "--instrumentation_includes=org.shieldkv.**",
            "--custom_hook_includes=org.shieldkv.**",
            "--reproducer_path=target",
            "-artifact_prefix=target/",
            "-timeout=60",
            "-seed=1",
            "-runs=" + runs));
    command.addAll(arguments);
    Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);

    assertThat(child.waitFor()).as(output).isZero();
    // libFuzzer runs an input again if it suspects a leak, and counts that too.
    assertThat(Integer.parseInt(output.replaceFirst("(?s).*Done (\\d+) runs.*", "$1")))
        .isGreaterThanOrEqualTo(runs);
    output
        .lines()
        .filter(line -> line.contains("DONE"))
        .forEach(line -> System.out.println(target.getSimpleName() + " " + line));
  }
}
