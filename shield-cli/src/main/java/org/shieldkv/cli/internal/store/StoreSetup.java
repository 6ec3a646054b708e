package org.shieldkv.cli.internal.store;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.NewFolder;
import org.shieldkv.cli.internal.service.SetupCommand;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.ranger.PolicyFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "setup",
    description = {
      "Makes the keys, certificates, settings and first policy of a new guarded store.",
      "Each machine gets a folder in DIR. 'shield serve' comes next."
    },
    footer = "  shield store setup guard --user alice --label plans --store orders")
final class StoreSetup extends SetupCommand {
  private static final String POLICY_FILE = "policies.json";
  private static final String POLICIES =
      """
      {"format": 1, "service": "shield",
       "policies": {"policies": [
         {"name": "admin manages labels",
          "resources": {"store": {"values": ["%1$s"]}, "label": {"values": ["*"]}},
          "policyItems": [{"users": ["admin"], "accesses": [{"type": "admin"}]}]},
         {"name": "first users",
          "resources": {"store": {"values": ["%1$s"]}, "label": {"values": ["%2$s"]}},
          "policyItems": [{"users": ["%3$s"],
            "accesses": [{"type": "read"}, {"type": "write"}, {"type": "delete"}]}]}]},
       "users": {"userAttrMapping": {"admin": {}, "%4$s": {}}}}
      """;

  @Option(
      names = "--user",
      required = true,
      paramLabel = "NAME",
      description = "A user who may read, write and delete under the first label. Repeatable.")
  private List<String> users = new ArrayList<>();

  @Option(
      names = "--label",
      paramLabel = "LABEL",
      description = "The first label. Default: general.")
  private String label = "general";

  @Option(
      names = "--index",
      paramLabel = "KIND",
      description = "Keeps the values in logs, and their index in hbase, rocksdb or mvstore.")
  private @Nullable String index;

  @Option(
      names = "--values",
      paramLabel = "URI",
      description = "With --index: a folder on HDFS for those logs.")
  private @Nullable URI values;

  @Option(
      names = "--hadoop-conf",
      paramLabel = "DIR",
      description = "The folder of the configuration of HBase and HDFS.")
  private @Nullable Path hadoopConfiguration;

  @Override
  protected List<String> clients() {
    requirePlain("--label", label);
    return users.stream()
        .map(user -> requirePlain("--user", user).toLowerCase(Locale.ROOT))
        .distinct()
        .toList();
  }

  @Override
  protected String addressSetting() {
    return "shield.enclave";
  }

  @Override
  protected List<String> serverSettings() {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "shield.server.roles=store",
                "shield.store=" + store,
                "# Only this folder may lie on storage that you do not trust.",
                "shield.server.dir=data",
                "shield.anchor=./anchor",
                "shield.policy.file=" + POLICY_FILE,
                "shield.policy.signers=signers.pem"));
    if (index != null) {
      lines.add("shield.server.index=" + requirePlain("--index", index));
    }
    if (values != null) {
      lines.add("shield.server.values=" + values);
    }
    if (hadoopConfiguration != null) {
      String folder = hadoopConfiguration.toAbsolutePath().toString();
      lines.add(
          "shield.hadoop.conf="
              + folder.replaceAll("[\\\\#]", "\\\\$0").replace("\n", "\\n").replace("\r", "\\r"));
    }
    return lines;
  }

  @Override
  protected List<String> clientSettings() {
    return List.of(
        "# The server is a plain process. For an enclave, set shield.enclave.measurement instead.",
        "shield.enclave.unattested=allow",
        "shield.enclave.seen=seen");
  }

  @Override
  protected void prepare(ShieldSettings server, ShieldSettings admin, NewFolder own)
      throws IOException {
    own.write(
        "signers.pem",
        Files.readAllBytes(own.path().resolveSibling(ADMIN).resolve(ADMIN + ".pem")));
    PolicyFile.parse(
            POLICIES.formatted(
                store,
                label,
                String.join("\", \"", clients()),
                String.join("\": {}, \"", clients())))
        .signedBy(admin)
        .write(own.path().resolve(POLICY_FILE));
  }

  @Override
  protected void administer(ShieldSettings admin, NewFolder top) {
    try (GuardedStore guarded = GuardedStore.connect(admin)) {
      guarded.createLabels(List.of(label));
    }
  }

  @Override
  protected String advice(NewFolder top) {
    return "Back up the server's keyring and passphrase: without both, the data is lost.\n"
        + "The policies in %s hold for 90 days; 'shield policy sign --renew' extends them."
            .formatted(top.child(SERVER).show(POLICY_FILE));
  }
}
