package org.shieldkv.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.ChildJvm;

/** A guarded store: in this JVM, in one of its own, or under Gramine. */
final class StoreProcess implements AutoCloseable {
  static final boolean GRAMINE = Boolean.getBoolean("shield.test.gramine");

  private static final String READY = "Serving store on port ";

  /** A server that does not start, and what it said. */
  static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
      super(message);
    }
  }

  interface Launcher {
    ProcessBuilder of(Path settings) throws IOException;
  }

  /** The tests of enclave-gramine set it. */
  static Launcher gramine;

  private ShieldServer server;
  private Process process;
  private Path output;

  StoreProcess(Path settings, boolean apart, String... jvmOptions) throws Exception {
    if (!apart && !GRAMINE) {
      try {
        server = ShieldServer.start(ShieldSettings.load(settings));
        return;
      } catch (ShieldException e) {
        throw new Refusal(e.getMessage());
      }
    }
    output = Files.createTempFile(settings.getParent(), "server", ".out");
    ProcessBuilder launcher =
        GRAMINE
            ? gramine.of(settings)
            : new ChildJvm()
                .in(settings.getParent())
                .flag(jvmOptions)
                .command(StoreProcess.class.getName(), settings);
    process = launcher.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      while (!Files.readString(output).contains(READY)) {
        if (process.waitFor(20, MILLISECONDS)) {
          throw new Refusal(process.exitValue() + ": " + Files.readString(output));
        }
      }
    } catch (InterruptedException e) {
      kill();
      throw new AssertionError(Files.readString(output), e);
    }
  }

  /** What a server in its own process has printed. */
  String output() throws IOException {
    return Files.readString(output);
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    if (server != null) {
      server.close();
    } else {
      process.destroy();
      process.onExit().orTimeout(60, SECONDS).join();
    }
  }

  public static void main(String[] arguments) throws InterruptedException {
    try (ShieldServer started = ShieldServer.start(ShieldSettings.load(Path.of(arguments[0])))) {
      Runtime.getRuntime().addShutdownHook(new Thread(started::close));
      started
          .metricsPort()
          .ifPresent(port -> System.out.println("Metrics and health are on port " + port));
      System.out.println(READY + started.port());
      new CountDownLatch(1).await();
    } catch (ShieldException e) {
      System.err.println("shield: " + e.getMessage());
      System.exit(1);
    }
  }
}
