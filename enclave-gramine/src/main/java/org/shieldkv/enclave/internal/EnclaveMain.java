package org.shieldkv.enclave.internal;

import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.server.internal.Server;

/** What Gramine starts: the server, with the settings file that is its one argument. */
public final class EnclaveMain {
  /** The line that says that it listens ends in the port. */
  public static final String READY = "Serving store on port ";

  private EnclaveMain() {}

  /** On SGX it refuses settings that trust the host, and serves under a key that a quote binds. */
  public static Server start(ShieldSettings settings, Optional<SgxPlatform> sgx) {
    sgx.ifPresent(platform -> SgxRules.check(settings));
    return Server.start(settings, sgx.map(SgxPlatform::newIdentity).orElse(null));
  }

  public static void main(String[] arguments) throws InterruptedException {
    try (Server server = start(ShieldSettings.load(Path.of(arguments[0])), SgxPlatform.detect())) {
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      server
          .metricsPort()
          .ifPresent(port -> System.out.println("Metrics and health are on port " + port));
      System.out.println(READY + server.port());
      new CountDownLatch(1).await();
    } catch (ShieldException e) {
      System.err.println("shield: " + e.getMessage());
      System.exit(1);
    }
  }
}
