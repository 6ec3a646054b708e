package org.shieldkv.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
import org.shieldkv.cli.internal.records.BackupCommand;
import org.shieldkv.cli.internal.records.DeleteCommand;
import org.shieldkv.cli.internal.records.GetCommand;
import org.shieldkv.cli.internal.records.PutCommand;
import org.shieldkv.cli.internal.records.RestoreCommand;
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
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The root of the command line. A new command is a {@link Subcommand} that is listed here. */
@Command(
    name = "shield",
    description = "Keeps RocksDB and HBase safe on storage that you do not trust.",
    synopsisSubcommandLabel = "COMMAND",
    commandListHeading = "",
    footerHeading = "%nExample:%n",
    footer = {
      "  shield keys init keys",
      "  export SHIELD_CONFIG=keys/shield.properties",
      "  shield put db greeting hello",
      "  shield get db greeting"
    },
    exitCodeListHeading = "%nExit codes:%n")
public final class Shield {
  /** A heading of the help, and the commands below it. */
  record Group(String title, List<Class<?>> commands) {}

  static final List<Group> GROUPS =
      List.of(
          new Group(
              "Getting started",
              List.of(
                  DemoCommand.class,
                  KeysCommand.class,
                  PutCommand.class,
                  GetCommand.class,
                  StatusCommand.class,
                  VerifyCommand.class)),
          new Group(
              "Looking after data",
              List.of(
                  EncryptCommand.class,
                  RekeyCommand.class,
                  BackupCommand.class,
                  RestoreCommand.class,
                  AnchorCommand.class,
                  UpgradeCommand.class,
                  DecryptCommand.class,
                  ScanCommand.class,
                  DeleteCommand.class,
                  CatCommand.class)),
          new Group(
              "The key service",
              List.of(
                  ServiceCommand.class,
                  ServeCommand.class,
                  PkiCommand.class,
                  CacheCommand.class,
                  AgentCommand.class)),
          new Group(
              "The guarded store",
              List.of(
                  StoreCommand.class,
                  LabelCommand.class,
                  UserCommand.class,
                  PolicyCommand.class,
                  RangerCommand.class,
                  EnclaveCommand.class,
                  BackendCommand.class)),
          new Group(
              "Proofs", List.of(DigestCommand.class, ProveCommand.class, CheckProofCommand.class)),
          new Group(
              "Benchmarks and tools",
              List.of(
                  BenchCommand.class,
                  YcsbCommand.class,
                  ClasspathCommand.class,
                  CompletionCommand.class)));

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
        treeFor(console, arguments)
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

  /**
   * Reading every command's options would take longer than most commands run. So the tree has only
   * the one that the arguments start with, unless that is not clear.
   */
  static CommandLine treeFor(Console console, String... arguments) {
    boolean skipsConfig = arguments.length > 2 && arguments[0].equals("--config");
    String first = arguments.length == 0 ? "" : arguments[skipsConfig ? 2 : 0];
    List<Class<?>> all = GROUPS.stream().flatMap(group -> group.commands().stream()).toList();
    List<Class<?>> named =
        all.stream()
            .filter(
                type -> type.getSimpleName().equalsIgnoreCase(first.replace("-", "") + "Command"))
            .toList();
    boolean needsAll =
        named.isEmpty()
            ? !List.of(arguments).equals(List.of("--version"))
            : first.equals("completion");
    CommandLine root = new CommandLine(new Shield(console));
    (needsAll ? all : named).forEach(root::addSubcommand);
    root.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, Shield::listInGroups);
    return root;
  }

  private static String listInGroups(CommandLine.Help help) {
    StringBuilder text = new StringBuilder();
    for (Group group : GROUPS) {
      Map<String, CommandLine.Help> members = new LinkedHashMap<>(help.subcommands());
      members
          .values()
          .removeIf(one -> !group.commands().contains(one.commandSpec().userObject().getClass()));
      text.append("\n").append(group.title()).append(":\n").append(help.commandList(members));
    }
    return text.toString();
  }

  /** The JVM has replaced whatever it could not decode, so two different keys would become one. */
  private static void requireDecoded(String[] arguments) {
    if (Stream.of(arguments).anyMatch(argument -> argument.indexOf(0xFFFD) >= 0)) {
      throw new Failure(
          Exit.USAGE, "An argument is not UTF-8; give binary keys and values with --hex");
    }
  }
}
