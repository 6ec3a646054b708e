package org.shieldkv.cli.internal.policies;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.PolicyFile;
import org.shieldkv.ranger.RangerAdmin;
import org.shieldkv.ranger.internal.enforcement.PoliciesConfig;
import org.shieldkv.ranger.internal.enforcement.PolicyPreview;
import org.shieldkv.ranger.internal.engine.Access;
import org.shieldkv.ranger.internal.engine.AccessRequest;
import org.shieldkv.server.internal.store.StoreRoleConfig;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "policy",
    description = "Exports, signs and explains Ranger's policies.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {PolicyCommand.Export.class, PolicyCommand.Sign.class, PolicyCommand.Check.class})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class PolicyCommand {
  @Command(
      name = "export",
      description = "Writes Ranger Admin's policies, users and roles to a new, unsigned file.",
      footer = "  shield policy export policies.json")
  static final class Export extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "It must not exist.")
    private Path file;

    @Override
    protected Exit run() {
      if (Files.exists(file)) {
        throw new Failure(Exit.CONFLICT, file + " exists; name a new file");
      }
      RangerAdmin.of(settings()).export().write(file);
      return Exit.OK;
    }
  }

  @Command(
      name = "sign",
      description = {
        "Adds your signature, made with shield.tls.key.file, to a policy file.",
        "It refuses policies that have a mistake, and points out denies for names that nobody has."
      },
      footer = "  shield policy sign policies.json --config ada.properties")
  static final class Sign extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "The policy file.")
    private Path file;

    @Option(names = "--renew", description = "Dates it anew, which drops the other signatures.")
    private boolean renew;

    @Override
    protected Exit run() {
      PolicyFile read = PolicyFile.read(file);
      PolicyFile signed = (renew ? read.unsigned() : read).signedBy(settings());
      signed.write(file);
      signed.warnings().forEach(console()::warn);
      console()
          .println(
              Printable.of(file) + " has " + Table.count(signed.signatures(), "signature") + ".");
      return Exit.OK;
    }
  }

  @Command(
      name = "check",
      description = {
        "Checks the policies as a server would, and explains one decision about shield.store.",
        "They come from --file, shield.ranger.url or shield.policy.file, in that order. A file's signatures,"
            + " service and date are checked if shield.policy.signers is set."
      },
      footer = {
        "  shield policy check",
        "  shield policy check bob read payroll",
        "  shield policy check host1 key create --file policies.json"
      })
  static final class Check extends Subcommand {
    @Parameters(
        arity = "0..3",
        paramLabel = "USER ACCESS NAME",
        hideParamSyntax = true,
        description =
            "ACCESS is read, write, delete or admin on the label NAME, or key for create, read or compact.")
    private List<String> question = new ArrayList<>();

    @Option(names = "--file", paramLabel = "FILE", description = "A policy file.")
    private @Nullable Path file;

    @Override
    protected Exit run() {
      ShieldSettings settings = file == null ? settings() : settingsOrNone();
      AccessRequest request = question.isEmpty() ? null : request(settings.store());

      PolicyPreview trial = PolicyPreview.run(PoliciesConfig.of(settings), file);
      trial.mistakes().forEach(console()::warn);
      trial.rules().warnings().forEach(console()::warn);
      if (request == null) {
        return summarise(trial);
      }
      // Without rules of its own, a server takes a certificate's name as that of a host.
      String user =
          StoreRoleConfig.of(settings).users().isPresent()
              ? question.get(0)
              : CanonicalNames.host(question.get(0));
      trial.rules().explain(user, request).forEach(console()::println);
      return trial.rules().decide(user, request).allowed() ? Exit.OK : Exit.DENIED;
    }

    private Exit summarise(PolicyPreview trial) {
      if (!trial.mistakes().isEmpty()) {
        throw new Failure(
            Exit.SETTINGS, "The policies have " + Table.count(trial.mistakes().size(), "mistake"));
      }
      List<String> signers = trial.accepted().signers();
      console()
          .println(
              "SHIELD can honour all of it. "
                  + (signers.isEmpty()
                      ? "Versions: " + trial.accepted().bundle().versions()
                      : "Signed by " + Printable.of(String.join(" and ", signers)))
                  + ".");
      return Exit.OK;
    }

    private AccessRequest request(String store) {
      Access access =
          Stream.of(Access.values())
              .filter(
                  each -> question.size() == 3 && each.toString().equalsIgnoreCase(question.get(1)))
              .findFirst()
              .orElseThrow(
                  () ->
                      new Failure(
                          Exit.USAGE,
                          "Give a user, one of read, write, delete, admin and key, and a name"));
      if (access == Access.KEY && !question.get(2).matches("(?i)create|read|compact")) {
        throw new Failure(Exit.USAGE, "After key comes create, read or compact");
      }
      return new AccessRequest(store, CanonicalNames.label(question.get(2)), access);
    }
  }

  private PolicyCommand() {}
}
