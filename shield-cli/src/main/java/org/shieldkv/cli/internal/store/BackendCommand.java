package org.shieldkv.cli.internal.store;

import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.cli.internal.maintenance.AnchorCommand;
import org.shieldkv.server.internal.store.Backends;
import org.shieldkv.server.internal.store.backend.Backend;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "backend",
    description =
        "Works on the files of a guarded store whose server is stopped, with that server's settings.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      BackendCommand.Verify.class,
      BackendCommand.Collect.class,
      BackendCommand.Accept.class
    })
public final class BackendCommand {
  /** Opening would otherwise create one. */
  private static Backend openExisting(ShieldSettings settings) {
    if (!Backends.exists(settings)) {
      throw Failure.notFound("There is no guarded store in shield.server.dir; check the settings");
    }
    return Backends.open(settings);
  }

  @Command(
      name = "verify",
      description = "Checks that every record is there, authentic and the newest.",
      footer = "  shield backend verify --config server.properties")
  static final class Verify extends Subcommand {
    @Override
    protected void run() {
      try (Backend backend = openExisting(Backends.withRootKey(settings()))) {
        println("Verified " + Table.count(Backends.verify(backend), "record") + ".");
      }
    }
  }

  @Command(
      name = "collect",
      description = "Gives back the space of all overwritten and deleted records.",
      footer = "  shield backend collect --config server.properties")
  static final class Collect extends Subcommand {
    @Override
    protected void run() {
      try (Backend backend = openExisting(Backends.withRootKey(settings()))) {
        backend.compact();
      }
      println("Collected.");
    }
  }

  @Command(
      name = "accept",
      description = {
        "Makes the files, as they are now, the ones that count.",
        "It adopts a restored backup, and gives up whatever was written later."
      },
      footer = "  shield backend accept --reason 'Restored the backup of 3 May'")
  static final class Accept extends Subcommand {
    @Option(names = "--reason", paramLabel = "TEXT", description = AnchorCommand.REASON)
    private String reason = "";

    @Override
    protected void run() {
      Backends.accept(Backends.withRootKey(settings()), reason);
      println("Accepted.");
    }
  }
}
