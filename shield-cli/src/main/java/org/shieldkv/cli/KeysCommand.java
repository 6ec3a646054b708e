package org.shieldkv.cli;

import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.Keyring;
import picocli.CommandLine.Command;

@Command(
    name = "keys",
    description = "Creates and changes the keyring.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {KeysCommand.Init.class})
final class KeysCommand {
  @Command(
      name = "init",
      description = {"Creates the keyring that the settings name.", "It never overwrites one."},
      footer = "  shield keys init --config shield.properties")
  static final class Init extends Subcommand {
    @Override
    Exit run() {
      ShieldSettings settings = settings();
      try (Keyring keyring = Keyring.create(settings)) {
        console()
            .println(
                "Created keyring %s in %s."
                    .formatted(keyring.id(), Printable.of(settings.keyring().orElseThrow())));
        console().println("Back it up, and its passphrase: without both, the data is lost.");
      }
      return Exit.OK;
    }
  }
}
