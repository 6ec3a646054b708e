package org.shieldkv.cli;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.shieldkv.cli.internal.command.Console;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Writes the manual's list of commands from their help. */
final class CommandReference {
  private CommandReference() {}

  /** Every command that has none below it. */
  static Stream<CommandLine> leaves() {
    return leavesOf(Shield.treeFor(Console.ofThisProcess()));
  }

  static String nameOf(CommandLine command) {
    return command.getCommandSpec().qualifiedName().substring("shield ".length());
  }

  static String markdown() {
    CommandLine root = Shield.treeFor(Console.ofThisProcess());
    StringBuilder page = new StringBuilder();
    for (Shield.Group group : Shield.GROUPS) {
      page.append("\n## ").append(group.title()).append("\n");
      root.getSubcommands().values().stream()
          .filter(command -> group.commands().contains(command.getCommand().getClass()))
          .flatMap(CommandReference::leavesOf)
          .forEach(command -> page.append(sectionOf(command)));
    }
    return page.toString();
  }

  private static Stream<CommandLine> leavesOf(CommandLine command) {
    return command.getSubcommands().isEmpty()
        ? Stream.of(command)
        : command.getSubcommands().values().stream().flatMap(CommandReference::leavesOf);
  }

  private static String sectionOf(CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    String arguments =
        Stream.<ArgSpec>concat(spec.positionalParameters().stream(), spec.options().stream())
            .filter(argument -> !argument.inherited() && !argument.hidden())
            .map(one -> "- `%s`: %s\n".formatted(spellingOf(one), text(one.description())))
            .collect(Collectors.joining());
    return "\n### %s\n\n%s\n\n%s```sh\n%s\n```\n"
        .formatted(
            nameOf(command),
            text(spec.usageMessage().description()),
            arguments.isEmpty() ? "" : arguments + "\n",
            String.join("\n", spec.usageMessage().footer()).formatted().stripIndent());
  }

  private static String spellingOf(ArgSpec argument) {
    if (argument instanceof OptionSpec option) {
      return String.join(", ", option.names())
          + (option.arity().max() == 0 ? "" : " " + option.paramLabel());
    }
    String label = argument.paramLabel() + (argument.arity().max() > 3 ? "..." : "");
    return argument.arity().min() == 0 ? "[" + label + "]" : label;
  }

  private static String text(String[] lines) {
    return String.join(" ", lines).replaceAll("(?<!\\w)'([^']+)'(?!\\w)", "`$1`");
  }
}
