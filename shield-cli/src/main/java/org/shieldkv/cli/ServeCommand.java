package org.shieldkv.cli;

import java.util.concurrent.CountDownLatch;
import org.shieldkv.server.ShieldServer;
import picocli.CommandLine.Command;

@Command(
    name = "serve",
    description = {
      "Runs the key service until it is stopped.",
      "It takes only mutual TLS, and listens on loopback unless shield.server.listen says otherwise."
          + " 'shield service init' comes first, once."
    },
    footer = "  shield serve --config server.properties")
final class ServeCommand extends Subcommand {
  @Override
  Exit run() throws InterruptedException {
    // Other commands say all in one line. A server has more to tell as it goes.
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.org.shieldkv", "info");
    try (ShieldServer server = ShieldServer.start(settings())) {
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      server
          .metricsPort()
          .ifPresent(port -> console().println("Metrics and health are on port " + port));
      console().printNow("Serving keys on port " + server.port());
      new CountDownLatch(1).await();
    }
    return Exit.OK;
  }
}
