package org.shieldkv.cli.internal.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.client.EnclaveAdmin;
import org.shieldkv.client.EnclaveStatus;
import org.shieldkv.internal.text.Printable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands of {@code shield enclave} that work on a server's sealed folder. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class EnclaveSecretCommands {
  /** A command that ends by printing the server's status. */
  abstract static class PrintingStatus extends Subcommand {
    abstract EnclaveStatus ask(EnclaveAdmin admin) throws IOException;

    @Override
    protected final void run() throws IOException {
      try (EnclaveAdmin admin = EnclaveAdmin.connect(settings())) {
        EnclaveStatus status = ask(admin);
        println("Store:    " + Printable.of(status.store()));
        println("Attested: " + (status.isAttested() ? "yes" : "NO, so its host must be trusted"));
        println("Root key: " + Printable.of(status.keyId().orElse("none")));
        String serving = status.problem().map(problem -> "no. " + problem).orElse("yes");
        println("Serving:  " + Printable.of(serving));
        if (status.needsRecoveryExport()) {
          println("Writes:   refused until there is an export to a recovery key");
        }
      }
    }
  }

  @Command(
      name = "status",
      description = "Shows whether the server is attested, has its root key, and serves.",
      footer = "  shield enclave status")
  static final class Show extends PrintingStatus {
    @Override
    EnclaveStatus ask(EnclaveAdmin admin) {
      return admin.status();
    }
  }

  @Command(
      name = "init",
      description = "Has a new server make its root key. It never replaces one.",
      footer = "  shield enclave init")
  static final class Init extends PrintingStatus {
    @Override
    EnclaveStatus ask(EnclaveAdmin admin) {
      return admin.initialize();
    }
  }

  @Command(
      name = "secret",
      description =
          "Sends standard input to the file, in the server's sealed folder, that a setting names.",
      footer = "  shield enclave secret shield.ranger.password.file < password")
  static final class Send extends PrintingStatus {
    @Parameters(
        paramLabel = "SETTING",
        description = "shield.tls.key.file, shield.ranger.password.file or shield.ranger.keytab.")
    private String setting;

    @Override
    EnclaveStatus ask(EnclaveAdmin admin) throws IOException {
      return admin.setSecret(setting.strip().toLowerCase(Locale.ROOT), console().readAll(1 << 20));
    }
  }

  @Command(
      name = "approve",
      description = {
        "Approves that a root key goes to the server at shield.enclave, or to a recovery key.",
        "As many administrators as shield.policy.quorum do this with the same file."
      },
      footer = {
        "  shield enclave approve move.bin --root-key ID --config new.properties",
        "  shield enclave approve safe.bin --root-key ID --recovery recovery.pem"
      })
  static final class Approve extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "The transfer, which the first creates.")
    private Path file;

    @Option(
        names = "--root-key",
        required = true,
        paramLabel = "ID",
        description = "As 'shield enclave status' shows it.")
    private String keyId;

    @Option(
        names = "--recovery",
        paramLabel = "CERTIFICATE",
        description = "Whoever has its key gets all records.")
    private @Nullable Path recovery;

    @Override
    protected void run() {
      int approvals;
      if (recovery != null) {
        approvals = EnclaveAdmin.approveRecovery(settings(), file, keyId, recovery);
      } else {
        try (EnclaveAdmin admin = EnclaveAdmin.connect(settings())) {
          approvals = admin.approve(file, keyId);
          if (!admin.status().isAttested()) {
            console().warn("The recipient is not attested, so its host will have the root key");
          }
        }
      }
      println(Printable.of(file) + " has " + Table.count(approvals, "approval") + ".");
    }
  }

  @Command(
      name = "export",
      description = "Has the server seal its secrets into an approved transfer.",
      footer = "  shield enclave export move.bin --config old.properties")
  static final class Export extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "The transfer.")
    private Path file;

    @Override
    protected void run() {
      try (EnclaveAdmin admin = EnclaveAdmin.connect(settings())) {
        admin.exportTo(file);
      }
    }
  }

  @Command(
      name = "import",
      description = {
        "Gives an export to the server that it was approved for.",
        "With --recovery, this process opens the secrets; run it on a machine that you trust."
      },
      footer = {
        "  shield enclave import move.bin --config new.properties",
        "  shield enclave import move.bin --recovery safe.bin --recovery-key recovery.key"
      })
  static final class Import extends PrintingStatus {
    @Parameters(paramLabel = "FILE", description = "The transfer.")
    private Path file;

    @Option(
        names = "--recovery",
        paramLabel = "EXPORT",
        description =
            "Takes the secrets from this recovery export, when no server can export them.")
    private @Nullable Path export;

    @Option(names = "--recovery-key", paramLabel = "FILE", description = "The key that opens it.")
    private @Nullable Path key;

    @Override
    EnclaveStatus ask(EnclaveAdmin admin) {
      if (export == null && key == null) {
        return admin.importFrom(file);
      }
      if (export == null || key == null) {
        throw Failure.usage("Give both --recovery and --recovery-key");
      }
      return admin.importFromRecovery(file, export, key);
    }
  }

  @Command(
      name = "recover",
      description =
          "Opens an export with the recovery key, and writes its secrets unencrypted. Run it on a machine that you trust.",
      footer = "  shield enclave recover safe.bin recovery.key secrets")
  static final class Recover extends Subcommand {
    @Parameters(index = "0", paramLabel = "FILE", description = "The transfer.")
    private Path file;

    @Parameters(index = "1", paramLabel = "KEY", description = "The recovery key's file.")
    private Path key;

    @Parameters(index = "2", paramLabel = "DIR", description = "A new folder.")
    private Path folder;

    @Override
    protected void run() {
      EnclaveAdmin.recover(file, key, FolderOptions.requireNamed(folder));
    }
  }

  private EnclaveSecretCommands() {}
}
