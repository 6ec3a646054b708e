package org.shieldkv.cli.internal.policies;

import java.util.ArrayList;
import java.util.List;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.ranger.RangerAdmin;
import org.shieldkv.ranger.internal.admin.AdminConfig;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "ranger",
    description = "Sets Ranger Admin up for SHIELD.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = RangerCommand.Install.class)
public final class RangerCommand {
  @Command(
      name = "install",
      description = {
        "Registers the service definition, and creates shield.ranger.service.",
        "It needs one of Ranger's administrators, and can be run again."
      },
      footer = "  shield ranger install --downloader shield-server")
  static final class Install extends Subcommand {
    @Option(
        names = "--downloader",
        paramLabel = "USER",
        split = ",",
        description = "A Ranger user as whom servers log in. Repeatable.")
    private List<String> downloaders = new ArrayList<>();

    @Override
    protected void run() {
      ShieldSettings settings = settings();
      RangerAdmin.of(settings).install(downloaders);
      println("Ranger has the service " + AdminConfig.serviceIn(settings) + ".");
    }
  }
}
