package org.shieldkv.cli.internal.service;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.NewFolder;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.server.ShieldServer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "setup",
    description = {
      "Makes the keys, certificates, settings and grants of a new key service.",
      "Each machine gets a folder in DIR. 'shield serve' comes next."
    },
    footer =
        "  shield service setup keys --host db1 --store orders --address keys1.example.com:9747")
final class ServiceSetup extends SetupCommand {
  private static final String BACKUP = "first.backup";

  @Option(
      names = "--host",
      required = true,
      paramLabel = "NAME",
      description = "A host that may create and read keys. Repeatable.")
  private List<String> hosts = new ArrayList<>();

  @Override
  protected List<String> clients() {
    return hosts.stream()
        .map(host -> requirePlain("--host", host).toLowerCase(Locale.ROOT))
        .toList();
  }

  @Override
  protected String addressSetting() {
    return "shield.service";
  }

  @Override
  protected List<String> serverSettings() {
    return List.of("shield.server.dir=state", "shield.server.admins=" + ADMIN);
  }

  @Override
  protected void prepare(ShieldSettings server, ShieldSettings admin, NewFolder own) {
    ShieldServer.initialize(server);
  }

  @Override
  protected void administer(ShieldSettings settings, NewFolder top) {
    try (ServiceAdmin admin = ServiceAdmin.connect(settings)) {
      clients().forEach(host -> admin.grant(host, store, Set.of(Right.CREATE, Right.READ)));
      admin.backup(top.path().resolve(BACKUP));
    }
  }

  @Override
  protected String advice(NewFolder top) {
    return "Back up %s, and the server's keyring and passphrase: without all three, the data is lost."
        .formatted(top.show(BACKUP));
  }
}
