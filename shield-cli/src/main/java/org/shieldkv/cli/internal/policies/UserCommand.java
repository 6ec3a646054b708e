package org.shieldkv.cli.internal.policies;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.ranger.PolicyFile;
import org.shieldkv.ranger.RangerAdmin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "user",
    description = "Changes Ranger's users.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = UserCommand.SetAttributes.class)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class UserCommand {
  @Command(
      name = "set-attr",
      description = {
        "Sets attributes of a user in Ranger Admin, or in a policy file.",
        "Other attributes stay. Servers obey at their next poll."
      },
      footer = {
        "  shield user set-attr bob SL=2 OP=Read,Write",
        "  shield user set-attr bob OP= --file policies.json"
      })
  static final class SetAttributes extends Subcommand {
    @Parameters(index = "0", paramLabel = "USER", description = "The user.")
    private String user;

    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "NAME=VALUE",
        description = "Commas separate several values. Without a value, it is removed.")
    private List<String> changes;

    @Option(
        names = "--file",
        paramLabel = "FILE",
        description = "Edits this file, which must then be signed again.")
    private @Nullable Path file;

    @Override
    protected void run() {
      Map<String, String> attributes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      for (String change : changes) {
        String[] sides = change.split("=", 2);
        if (sides.length != 2 || attributes.put(sides[0].strip(), sides[1]) != null) {
          throw Failure.usage("Give each attribute once, as NAME=VALUE");
        }
      }
      if (file == null) {
        RangerAdmin.of(settings()).setAttributes(user, attributes);
      } else {
        PolicyFile.read(file).withAttributes(user, attributes).write(file);
        console().warn("It takes effect when enough administrators have run 'shield policy sign'");
      }
    }
  }
}
