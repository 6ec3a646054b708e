package org.shieldkv.cli;

import org.shieldkv.cli.internal.command.Subcommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Prints a script that completes commands and options in bash and zsh.",
    footer = "  source <(shield completion)")
final class CompletionCommand extends Subcommand {
  @Override
  protected void run() {
    console().print(AutoComplete.bash("shield", commandLine()));
  }
}
