package org.shieldkv.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.enclave.internal.EnclaveMain;
import org.shieldkv.enclave.internal.Image;

/**
 * A guarded store: in this JVM, in one of its own or, with {@code -Dshield.test.gramine}, under
 * Gramine.
 */
final class StoreProcess implements AutoCloseable {
  static final boolean GRAMINE = Boolean.getBoolean("shield.test.gramine");

  /** A server that does not start, and what it said. */
  static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
      super(message);
    }
  }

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
    ProcessBuilder launcher = launcher(settings);
    if (!GRAMINE) {
      launcher.command().addAll(launcher.command().indexOf("-cp"), List.of(jvmOptions));
    }
    process = launcher.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      while (!Files.readString(output).contains(EnclaveMain.READY)) {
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

  private static ProcessBuilder launcher(Path settings) throws IOException {
    if (!GRAMINE) {
      return new ProcessBuilder(
          Path.of(System.getProperty("java.home"), "bin", "java").toString(),
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-Djava.io.tmpdir=" + settings.getParent(),
          "-cp",
          System.getProperty("java.class.path"),
          EnclaveMain.class.getName(),
          settings.toString());
    }
    Path folder =
        settings.resolveSibling(
            "image-" + HexFormat.of().formatHex(Sha256.digest(Files.readAllBytes(settings)), 0, 8));
    if (Files.notExists(folder)) {
      try {
        new Image(folder).build(new Image.Recipe(settings, Image.ownClassPath(), false, 4, null));
      } catch (ShieldException e) {
        throw new Refusal(e.getMessage());
      }
    }
    return new Image(folder).launcher(9);
  }
}
