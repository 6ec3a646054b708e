package org.shieldkv.ycsb.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.IoErrors;

/**
 * Both ends of a JVM that does one job for this one. The request travels on standard input, where
 * other users cannot see it. That pipe then stays open, so the child learns of the parent's end
 * however it comes.
 */
public final class JobProcess {
  private static final int ORPHANED = 1;
  private static final Gson GSON = new Gson();

  private static final long STOP_SECONDS = 5;

  /** Guarded, like {@link #exiting}, by the class. */
  private static final Set<Process> RUNNING = new HashSet<>();

  private static boolean exiting;

  private JobProcess() {}

  /**
   * Runs {@code main} on this JVM's class path, and returns its exit code.
   *
   * @param output given each line of standard output and standard error
   */
  public static int run(
      Class<?> main, List<String> jvmOptions, Object request, Consumer<String> output) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Dfile.encoding=UTF-8");
    command.add("-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    try {
      Process child = start(command);
      try (OutputStream lifeline = child.getOutputStream();
          BufferedReader lines = child.inputReader(UTF_8)) {
        lifeline.write((GSON.toJson(request) + "\n").getBytes(UTF_8));
        lifeline.flush();
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          output.accept(line);
        }
        return child.waitFor();
      } finally {
        stop(child);
      }
    } catch (IOException e) {
      throw new ShieldException(Reason.IO, "A child JVM cannot be run: " + IoErrors.cause(e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ShieldException(Reason.IO, "Interrupted while waiting for a child JVM", e);
    }
  }

  /** Ends all children and starts no more, so that the folders they work in can be removed. */
  static synchronized void stopAll() {
    exiting = true;
    List.copyOf(RUNNING).forEach(JobProcess::stop);
  }

  private static synchronized Process start(List<String> command) throws IOException {
    if (exiting) {
      throw new IOException("this process is exiting");
    }
    Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
    RUNNING.add(child);
    return child;
  }

  /** Asks first: a JVM that is killed leaves RocksJava's unpacked library behind. */
  private static synchronized void stop(Process child) {
    child.destroy();
    child.onExit().completeOnTimeout(child, STOP_SECONDS, TimeUnit.SECONDS).join();
    child.destroyForcibly().onExit().join();
    RUNNING.remove(child);
  }

  /** In the child: returns the request, and from then on exits as soon as the parent is gone. */
  public static <T> T request(Class<T> type) throws IOException {
    BufferedReader lifeline = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    String line = lifeline.readLine();
    if (line == null) {
      throw new IOException("The parent process sent no request");
    }
    Thread watcher = new Thread(() -> exitAtEndOf(lifeline), "parent-watcher");
    watcher.setDaemon(true);
    watcher.start();
    return GSON.fromJson(line, type);
  }

  private static void exitAtEndOf(BufferedReader lifeline) {
    try {
      lifeline.transferTo(Writer.nullWriter());
    } catch (IOException e) {
      System.err.println("Lost the parent process: " + IoErrors.cause(e));
    }
    System.exit(ORPHANED);
  }
}
