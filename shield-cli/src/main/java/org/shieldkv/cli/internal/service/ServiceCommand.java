package org.shieldkv.cli.internal.service;

import static java.util.Comparator.comparing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.cli.internal.keys.KeysCommand;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.ServiceStatus;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.ShieldServer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "service",
    description = {
      "Sets up and administers the key service.",
      "'init' and 'restore' take a server's settings; the others take an administrator's."
    },
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      ServiceSetup.class,
      ServiceCommand.Init.class,
      ServiceCommand.Status.class,
      ServiceAccessCommands.Grant.class,
      ServiceAccessCommands.RevokeHost.class,
      ServiceAccessCommands.ReinstateHost.class,
      ServiceAccessCommands.OneTime.class,
      ServiceAccessCommands.Regrant.class,
      ServiceKeyCommands.Rotate.class,
      ServiceKeyCommands.Activate.class,
      ServiceKeyCommands.Retire.class,
      ServiceKeyCommands.RestoreVersion.class,
      ServiceKeyCommands.Destroy.class,
      ServiceKeyCommands.RevokeKey.class,
      ServiceKeyCommands.ReinstateKey.class,
      ServiceCommand.Backup.class,
      ServiceCommand.Restore.class,
      ServiceCommand.Reseal.class
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ServiceCommand {
  /** A command that calls the running service. */
  abstract static class AsAdmin extends Subcommand {
    /** Returns what to tell the user. */
    abstract String use(ServiceAdmin admin) throws Exception;

    @Override
    protected final void run() throws Exception {
      try (ServiceAdmin admin = ServiceAdmin.connect(settings())) {
        println(Printable.of(use(admin)));
      }
    }
  }

  @Command(
      name = "init",
      description = {
        "Creates the state of a new service, once for all replicas.",
        "It never overwrites one."
      },
      footer = "  shield service init --config server.properties")
  static final class Init extends Subcommand {
    @Override
    protected void run() {
      ShieldServer.initialize(settings());
      println("Created the service's state. Run 'shield serve', and then 'shield service backup'.");
    }
  }

  @Command(
      name = "status",
      description = "Shows the master versions, the grants and what is revoked.",
      footer = "  shield service status --config admin.properties")
  static final class Status extends Subcommand {
    @Override
    protected void run() {
      ServiceStatus status;
      try (ServiceAdmin admin = ServiceAdmin.connect(settings())) {
        status = admin.status();
      }
      println("Key service %s, generation %s", status.id(), status.generation());
      KeysCommand.print(status.versions(), console());
      Table grants = new Table(List.of("HOST", "STORE", "RIGHTS"), Set.of());
      List<ServiceStatus.Grant> sorted = new ArrayList<>(status.grants());
      sorted.sort(comparing(ServiceStatus.Grant::host).thenComparing(ServiceStatus.Grant::store));
      for (ServiceStatus.Grant grant : sorted) {
        grants.add(grant.host(), grant.store(), ServiceAccessCommands.spell(grant.rights()));
      }
      println("");
      grants.print(console());
      list("One-time store: ", status.oneTimeStores());
      list("Revoked host: ", status.revokedHosts());
      list("Revoked key: ", status.revokedKeys());
    }

    private void list(String label, List<String> names) {
      names.stream().sorted().forEach(name -> println(label + Printable.of(name)));
    }
  }

  @Command(
      name = "backup",
      description =
          "Writes the service's state, sealed under the server's own key source, to a new file.",
      footer = "  shield service backup keys-2027-01-31.backup")
  static final class Backup extends AsAdmin {
    @Parameters(paramLabel = "FILE", description = "It must not exist.")
    private Path file;

    @Override
    String use(ServiceAdmin admin) {
      admin.backup(FolderOptions.requireNamed(file));
      return "Wrote "
          + file
          + ". Restoring it takes the server's own key source, so back that up too.";
    }
  }

  @Command(
      name = "restore",
      description = {"Creates the service's state from a backup.", "It never overwrites one."},
      footer = "  shield service restore keys-2027-01-31.backup --config server.properties")
  static final class Restore extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "What 'shield service backup' wrote.")
    private Path file;

    @Override
    protected void run() {
      ShieldServer.restore(settings(), file);
      println(
          "Restored the service's state. Check 'shield service status', and repeat every"
              + " revocation, activation and retirement that came after the backup.");
    }
  }

  @Command(
      name = "reseal",
      description =
          "Seals the state again, after the server's own key source has been rotated or moved.",
      footer = "  shield service reseal")
  static final class Reseal extends AsAdmin {
    @Override
    String use(ServiceAdmin admin) {
      admin.reseal();
      return "The state is resealed. Earlier backups still need the earlier key; make a new one.";
    }
  }
}
