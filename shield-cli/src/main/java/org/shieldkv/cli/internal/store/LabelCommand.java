package org.shieldkv.cli.internal.store;

import java.util.List;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.internal.text.Printable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "label",
    description = "Manages the labels of the guarded store. No record is rewritten.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      LabelCommand.Create.class,
      LabelCommand.Move.class,
      LabelCommand.Merge.class,
      LabelCommand.Show.class
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class LabelCommand {
  @Command(
      name = "create",
      description = "Creates labels, each with a key of its own. Those that exist stay.",
      footer = "  shield label create payroll contracts")
  static final class Create extends StoreSubcommand {
    @Parameters(
        arity = "1..*",
        paramLabel = "LABEL",
        description = "You need admin access to each.")
    private List<String> labels;

    @Override
    void use(GuardedStore store) {
      store.createLabels(labels);
    }
  }

  /** A command that ends one label. */
  abstract static class OnPair extends StoreSubcommand {
    @Parameters(index = "0", paramLabel = "FROM", description = "The label that goes away.")
    String from;

    @Parameters(
        index = "1",
        paramLabel = "TO",
        description = "The label whose policies then apply.")
    String to;
  }

  @Command(
      name = "move",
      description = "Puts a label's records under a new label. It needs admin access to both.",
      footer = "  shield label move draft published")
  static final class Move extends OnPair {
    @Override
    void use(GuardedStore store) {
      store.moveLabel(from, to);
    }
  }

  @Command(
      name = "merge",
      description = "Joins a label with an existing one, for good. It needs admin access to both.",
      footer = "  shield label merge team-a team-b")
  static final class Merge extends OnPair {
    @Override
    void use(GuardedStore store) {
      store.mergeLabels(from, to);
    }
  }

  @Command(
      name = "list",
      description = "Prints the labels to which you have any access.",
      footer = "  shield label list")
  static final class Show extends StoreSubcommand {
    @Override
    void use(GuardedStore store) {
      store.labels().forEach(label -> println(Printable.of(label)));
    }
  }
}
