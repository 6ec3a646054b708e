package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Starts another JVM, for what can only be seen at a process's start or end. */
final class ChildJvm {
  private final Path scratch;
  private final List<String> wrapper = new ArrayList<>();
  private final List<String> flags = new ArrayList<>();
  private List<String> classPath = testClassPath();

  /** The child unpacks libraries into {@code scratch}, unless a flag says otherwise. */
  ChildJvm(Path scratch) {
    this.scratch = scratch;
    flags.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    flags.add("-Djava.io.tmpdir=" + scratch);
  }

  static List<String> testClassPath() {
    return List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
  }

  static void exitWith(Thread thread, Throwable failure) {
    failure.printStackTrace();
    System.exit(1);
  }

  ChildJvm flag(String flag) {
    flags.add(flag);
    return this;
  }

  ChildJvm classPath(List<String> entries) {
    classPath = entries;
    return this;
  }

  /** Runs the JVM through a command, and skips the test where the system forbids that command. */
  ChildJvm through(String... command) throws Exception {
    List<String> probe = new ArrayList<>(List.of(command));
    probe.add("true");
    Process process = new ProcessBuilder(probe).redirectErrorStream(true).start();
    String complaint = new String(process.getInputStream().readAllBytes(), UTF_8);
    assumeTrue(process.waitFor() == 0, complaint);
    wrapper.addAll(List.of(command));
    return this;
  }

  /** Gives the child a tmpfs at {@code folder} that no other process sees. */
  ChildJvm withTmpfs(Path folder, String mountOptions) throws Exception {
    Files.createDirectories(folder);
    String script = "mount -t tmpfs -o \"$1\" tmpfs \"$2\" && shift 2 && exec \"$@\"";
    return through("unshare", "-Urm", "sh", "-c", script, "sh", mountOptions, folder.toString());
  }

  ProcessBuilder command(String mainClass, Object... arguments) {
    List<String> command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(flags);
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), mainClass));
    for (Object argument : arguments) {
      command.add(argument.toString());
    }
    return new ProcessBuilder(command).directory(scratch.toFile()).redirectErrorStream(true);
  }

  /** Returns the output of a child that must end by itself with {@code exitCode}. */
  String run(int exitCode, String mainClass, Object... arguments)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile(scratch, "output", ".txt");
    Process child = command(mainClass, arguments).redirectOutput(output.toFile()).start();
    try {
      assertThat(child.waitFor(DatabaseTestCase.quickOrLong(2, 40), TimeUnit.MINUTES))
          .as("the child ended")
          .isTrue();
    } finally {
      child.destroyForcibly().waitFor();
    }
    String printed = Files.readString(output);
    assertThat(child.exitValue()).as(printed).isEqualTo(exitCode);
    return printed;
  }
}
