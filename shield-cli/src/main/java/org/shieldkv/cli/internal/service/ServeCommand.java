package org.shieldkv.cli.internal.service;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.server.ShieldServer;
import org.shieldkv.server.internal.ServerConfig;
import picocli.CommandLine.Command;

@Command(
    name = "serve",
    description = {
      "Runs the key service, a compaction worker or a guarded store, until it is stopped.",
      "It takes only mutual TLS, and listens on loopback unless shield.server.listen says otherwise."
          + " shield.server.roles says what it is. For the key service, 'shield service init' comes first, once."
    },
    footer = "  shield serve --config server.properties")
public final class ServeCommand extends Subcommand {
  @Override
  protected void run() throws InterruptedException {
    // Other commands say all in one line. A server has more to tell as it goes.
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.org.shieldkv", "info");
    try (ShieldServer server = ShieldServer.start(settings())) {
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      server.metricsPort().ifPresent(port -> println("Metrics and health are on port " + port));
      String roles =
          ServerConfig.of(settings()).roles().stream()
              .map(role -> role.name().toLowerCase(Locale.ROOT))
              .collect(joining(" and "));
      console().printNow("Serving " + roles + " on port " + server.port());
      new CountDownLatch(1).await();
    }
  }
}
