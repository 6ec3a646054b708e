package org.shieldkv.cli.internal.policies;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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
    protected void run() {
      if (Files.exists(file)) {
        throw Failure.conflict(file + " exists; name a new file");
      }
      RangerAdmin.of(settings()).export().write(file);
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
    protected void run() {
      PolicyFile read = PolicyFile.read(file);
      PolicyFile signed = (renew ? read.unsigned() : read).signedBy(settings());
      signed.write(file);
      signed.warnings().forEach(console()::warn);
      println(Printable.of(file) + " has " + Table.count(signed.signatures(), "signature") + ".");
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
    protected void run() {
      ShieldSettings settings = file == null ? settings() : settingsOrNone();
      AccessRequest request = question.isEmpty() ? null : request(settings.store());

      PolicyPreview preview = PolicyPreview.run(PoliciesConfig.of(settings), file);
      preview.mistakes().forEach(console()::warn);
      preview.rules().warnings().forEach(console()::warn);
      if (request == null) {
        summarise(preview);
        return;
      }
      // Without rules of its own, a server takes a certificate's name as that of a host.
      String user =
          StoreRoleConfig.of(settings).users().isPresent()
              ? question.get(0)
              : CanonicalNames.host(question.get(0));
      preview.rules().explain(user, request).forEach(this::println);
      exitWith(preview.rules().decide(user, request).allowed() ? Exit.OK : Exit.DENIED);
    }

    private void summarise(PolicyPreview preview) {
      if (!preview.mistakes().isEmpty()) {
        throw new Failure(
            Exit.SETTINGS,
            "The policies have " + Table.count(preview.mistakes().size(), "mistake"));
      }
      List<String> signers = preview.accepted().signers();
      String origin =
          signers.isEmpty()
              ? "Versions: " + preview.accepted().bundle().versions()
              : "Signed by " + Printable.of(String.join(" and ", signers));
      println("SHIELD can honour all of it. " + origin + ".");
    }

    private AccessRequest request(String store) {
      if (question.size() != 3 || !question.get(1).matches("(?i)read|write|delete|admin|key")) {
        throw Failure.usage("Give a user, one of read, write, delete, admin and key, and a name");
      }
      Access access = Access.valueOf(question.get(1).toUpperCase(Locale.ROOT));
      if (access == Access.KEY && !question.get(2).matches("(?i)create|read|compact")) {
        throw Failure.usage("After key comes create, read or compact");
      }
      return new AccessRequest(store, CanonicalNames.label(question.get(2)), access);
    }
  }
}
