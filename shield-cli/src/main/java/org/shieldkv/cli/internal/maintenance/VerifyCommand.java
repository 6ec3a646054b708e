package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.internal.maintenance.FileSet;
import org.shieldkv.internal.maintenance.Findings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description = {
      "Authenticates every byte, and names each bad file and position.",
      "It fails on whatever an open would refuse. It changes nothing, and the database may be open."
    },
    footer = {"  shield verify db", "  shield verify backups --strict"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class VerifyCommand extends MaintenanceCommand {
  @Parameters(arity = "1..*", paramLabel = "PATH", description = FolderOptions.PATHS)
  private List<String> paths;

  @Option(
      names = "--strict",
      description = "Also fails on what a crash leaves. For data that was closed cleanly.")
  private boolean strict;

  @Option(names = "--anchor-name", paramLabel = "NAME", description = AnchorCommand.NAME)
  private Optional<String> anchorName = Optional.empty();

  @Override
  protected void run() throws IOException {
    Findings findings =
        maintain("Checked", paths, anchorName, driver -> driver.run(FileSet::verify));
    if (strict && !findings.warnings().isEmpty()) {
      exitWith(Exit.DAMAGED);
    }
  }
}
