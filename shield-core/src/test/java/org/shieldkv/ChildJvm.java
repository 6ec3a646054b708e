package org.shieldkv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs a test's main class in another process. */
public final class ChildJvm implements AutoCloseable {
  private final Process process;

  /** Starts it from a shell script that ends in {@code exec "$@"}, or in a variation of that. */
  public ChildJvm(String script, Class<?> main, Object... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of("sh", "-c", script, "sh"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    process = new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  public static String run(String script, Class<?> main, Object... arguments) throws Exception {
    try (ChildJvm child = new ChildJvm(script, main, arguments)) {
      return child.output();
    }
  }

  /** Waits for the end, and returns all that was printed. */
  public String output() throws IOException {
    return new String(process.getInputStream().readAllBytes(), UTF_8).strip();
  }

  /** Waits until something is printed. */
  public void awaitOutput() throws IOException {
    assertThat(process.getInputStream().read()).isNotNegative();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
