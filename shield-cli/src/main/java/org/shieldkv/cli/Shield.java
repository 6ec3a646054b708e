package org.shieldkv.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Objects;
import java.util.stream.Stream;
import org.shieldkv.cli.internal.bench.BenchCommand;
import org.shieldkv.cli.internal.bench.YcsbCommand;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.ErrorMessages;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.Invocation;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.demo.DemoCommand;
import org.shieldkv.cli.internal.keys.AgentCommand;
import org.shieldkv.cli.internal.keys.CacheCommand;
import org.shieldkv.cli.internal.keys.KeysCommand;
import org.shieldkv.cli.internal.maintenance.AnchorCommand;
import org.shieldkv.cli.internal.maintenance.CatCommand;
import org.shieldkv.cli.internal.maintenance.DecryptCommand;
import org.shieldkv.cli.internal.maintenance.EncryptCommand;
import org.shieldkv.cli.internal.maintenance.RekeyCommand;
import org.shieldkv.cli.internal.maintenance.StatusCommand;
import org.shieldkv.cli.internal.maintenance.UpgradeCommand;
import org.shieldkv.cli.internal.maintenance.VerifyCommand;
import org.shieldkv.cli.internal.policies.PolicyCommand;
import org.shieldkv.cli.internal.policies.RangerCommand;
import org.shieldkv.cli.internal.policies.UserCommand;
import org.shieldkv.cli.internal.proofs.CheckProofCommand;
import org.shieldkv.cli.internal.proofs.DigestCommand;
import org.shieldkv.cli.internal.proofs.ProveCommand;
import org.shieldkv.cli.internal.records.DeleteCommand;
import org.shieldkv.cli.internal.records.GetCommand;
import org.shieldkv.cli.internal.records.PutCommand;
import org.shieldkv.cli.internal.records.ScanCommand;
import org.shieldkv.cli.internal.service.PkiCommand;
import org.shieldkv.cli.internal.service.ServeCommand;
import org.shieldkv.cli.internal.service.ServiceCommand;
import org.shieldkv.cli.internal.store.BackendCommand;
import org.shieldkv.cli.internal.store.EnclaveCommand;
import org.shieldkv.cli.internal.store.LabelCommand;
import org.shieldkv.cli.internal.store.StoreCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The root of the command line. A new command is a {@link Subcommand} that is listed here. */
@Command(
    name = "shield",
    description = "Works on RocksDB databases that SHIELD encrypts.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      KeysCommand.class,
      PutCommand.class,
      GetCommand.class,
      DeleteCommand.class,
      ScanCommand.class,
      StatusCommand.class,
      CatCommand.class,
      VerifyCommand.class,
      EncryptCommand.class,
      UpgradeCommand.class,
      RekeyCommand.class,
      DecryptCommand.class,
      AnchorCommand.class,
      DigestCommand.class,
      ProveCommand.class,
      CheckProofCommand.class,
      AgentCommand.class,
      ServeCommand.class,
      ServiceCommand.class,
      StoreCommand.class,
      LabelCommand.class,
      UserCommand.class,
      PolicyCommand.class,
      RangerCommand.class,
      EnclaveCommand.class,
      BackendCommand.class,
      PkiCommand.class,
      CacheCommand.class,
      DemoCommand.class,
      YcsbCommand.class,
      BenchCommand.class,
      ClasspathCommand.class,
      CompletionCommand.class
    },
    footerHeading = "%nExample:%n",
    footer = {
      "  (umask 077; openssl rand -base64 32 > passphrase)",
      "  printf 'shield.keyring=keyring\\nshield.passphrase.file=passphrase\\n' > config",
      "  export SHIELD_CONFIG=config",
      "  shield keys init",
      "  shield put db greeting hello",
      "  shield get db greeting"
    },
    exitCodeListHeading = "%nExit codes:%n")
public final class Shield {
  @Mixin(name = Invocation.MIXIN)
  final Invocation invocation;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Shows the version.")
  boolean version;

  private Shield(Console console) {
    invocation = new Invocation(console);
  }

  public static void main(String[] arguments) {
    // gRPC logs, with a stack trace, what a command reports in a line and what any peer can cause.
    System.getProperties().putIfAbsent("java.util.logging.config.file", "/dev/null");
    System.exit(run(Console.ofThisProcess(), arguments));
  }

  /** Returns the exit code. */
  static int run(Console console, String... arguments) {
    StringWriter help = new StringWriter();
    CommandLine command =
        new CommandLine(new Shield(console))
            // A key or value may start with @.
            .setExpandAtFiles(false)
            .setOut(new PrintWriter(help))
            .setErr(console.err())
            .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
            .setParameterExceptionHandler((e, all) -> ErrorMessages.report(e, console))
            .setExecutionExceptionHandler((e, line, parsed) -> ErrorMessages.report(e, console));
    String version = Shield.class.getPackage().getImplementationVersion();
    command.getCommandSpec().version("shield " + Objects.requireNonNullElse(version, "unpackaged"));
    command.getCommandSpec().usageMessage().exitCodeList(Exit.meanings());
    try {
      requireDecoded(arguments);
      int code = command.execute(arguments);
      console.print(help.toString());
      console.flush();
      return code;
    } catch (Failure | OutOfMemoryError e) {
      return ErrorMessages.report(e, console);
    }
  }

  /** The JVM has replaced whatever it could not decode, so two different keys would become one. */
  private static void requireDecoded(String[] arguments) {
    if (Stream.of(arguments).anyMatch(argument -> argument.indexOf(0xFFFD) >= 0)) {
      throw new Failure(
          Exit.USAGE, "An argument is not UTF-8; give binary keys and values with --hex");
    }
  }
}
