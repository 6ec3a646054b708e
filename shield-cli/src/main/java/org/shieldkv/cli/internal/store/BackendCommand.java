package org.shieldkv.cli.internal.store;

import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.cli.internal.maintenance.AnchorCommand;
import org.shieldkv.server.internal.store.Backends;
import org.shieldkv.server.internal.store.SealedConfig;
import org.shieldkv.server.internal.store.SealedFolder;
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
  private abstract static class OnStore extends Subcommand {
    abstract void run(ShieldSettings settings);

    @Override
    protected final Exit run() {
      ShieldSettings settings = settings();
      run(
          SealedConfig.of(settings)
              .map(config -> new SealedFolder(config).keyedSettings())
              .orElse(settings));
      return Exit.OK;
    }

    /** Opening would otherwise create one. */
    static Backend openExisting(ShieldSettings settings) {
      if (!Backends.exists(settings)) {
        throw new Failure(
            Exit.NOT_FOUND, "There is no store in shield.server.dir; check the settings");
      }
      return Backends.open(settings);
    }
  }

  @Command(
      name = "verify",
      description = "Checks that every record is there, authentic and the newest.",
      footer = "  shield backend verify --config server.properties")
  static final class Verify extends OnStore {
    @Override
    void run(ShieldSettings settings) {
      try (Backend backend = openExisting(settings)) {
        console().println("Verified " + Table.count(Backends.verify(backend), "record") + ".");
      }
    }
  }

  @Command(
      name = "collect",
      description = "Gives back the space of all overwritten and deleted records.",
      footer = "  shield backend collect --config server.properties")
  static final class Collect extends OnStore {
    @Override
    void run(ShieldSettings settings) {
      try (Backend backend = openExisting(settings)) {
        backend.compact();
      }
      console().println("Collected.");
    }
  }

  @Command(
      name = "accept",
      description = {
        "Makes the files, as they are now, the ones that count.",
        "It adopts a restored backup, and gives up whatever was written later."
      },
      footer = "  shield backend accept --reason 'Restored the backup of 3 May'")
  static final class Accept extends OnStore {
    @Option(names = "--reason", paramLabel = "TEXT", description = AnchorCommand.REASON)
    private String reason = "";

    @Override
    void run(ShieldSettings settings) {
      Backends.accept(settings, reason);
      console().println("Accepted.");
    }
  }
}
