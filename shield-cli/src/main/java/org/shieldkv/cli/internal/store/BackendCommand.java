package org.shieldkv.cli.internal.store;

import org.shieldkv.cli.internal.anchor.AnchorCommand;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.server.internal.store.backend.Backend;
import org.shieldkv.server.internal.store.Backends;
import org.shieldkv.server.internal.store.SealedFolder;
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
final class BackendCommand {
  private abstract static class OnStore extends Subcommand {
    abstract void run(SettingValues values);

    @Override
    final Exit run() {
      SettingValues values = SettingValues.of(settings());
      run(
          values
              .get(Setting.SEALED)
              .map(folder -> new SealedFolder(folder, values).keyedSettings())
              .orElse(values));
      return Exit.OK;
    }

    /** Opening would otherwise create one. */
    static Backend openExisting(SettingValues values) {
      if (!Backends.exists(values)) {
        throw new Failure(
            Exit.NOT_FOUND, "There is no store in shield.server.dir; check the settings");
      }
      return Backends.open(values);
    }
  }

  @Command(
      name = "verify",
      description = "Checks that every record is there, authentic and the newest.",
      footer = "  shield backend verify --config server.properties")
  static final class Verify extends OnStore {
    @Override
    void run(SettingValues values) {
      try (Backend backend = openExisting(values)) {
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
    void run(SettingValues values) {
      try (Backend backend = openExisting(values)) {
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
    void run(SettingValues values) {
      Backends.accept(values, reason);
      console().println("Accepted.");
    }
  }
}
