package org.shieldkv.hbase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Another JVM with this one's class path, which takes lines and answers with lines. */
public final class Child implements AutoCloseable {
  private final Process process;

  public Child(List<String> options, Class<?> main, Object... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(options);
    command.add(main.getName());
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    process = builder.start();
  }

  /** In the child: ends it when its main thread fails, whatever other threads it has. */
  public static void haltOnFailure() {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              failure.printStackTrace(System.out);
              Runtime.getRuntime().halt(1);
            });
  }

  public void send(String line) throws IOException {
    process.outputWriter(UTF_8).append(line).append('\n').flush();
  }

  /** The rest of the next line that starts so. It fails with all else if the child ends first. */
  public String await(String start) throws IOException {
    StringBuilder others = new StringBuilder();
    for (String line = readLine(); line != null; line = readLine()) {
      if (line.startsWith(start)) {
        return line.substring(start.length());
      }
      others.append(line).append('\n');
    }
    throw new EOFException("The child ended without \"" + start + "\":\n" + others);
  }

  public void signal(String name) throws IOException, InterruptedException {
    new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid()).start().waitFor();
  }

  /**
   * With the kernel's share and the collector's. The child must be stopped, and must have been
   * started with {@code -XX:-UseDynamicNumberOfCompilerThreads}, so that no compiler thread ends.
   */
  public long cpuNanosWithoutJit() throws IOException {
    long nanos = process.info().totalCpuDuration().orElseThrow().toNanos();
    try (DirectoryStream<Path> threads =
        Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/task"))) {
      for (Path thread : threads) {
        try {
          if (Files.readString(thread.resolve("comm"), ISO_8859_1).matches("C[12] Compiler.*\\s")) {
            nanos -= Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
          }
        } catch (IOException e) {
          if (Files.exists(thread)) {
            throw e;
          }
        }
      }
    }
    return nanos;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private String readLine() throws IOException {
    return process.inputReader(UTF_8).readLine();
  }
}
