package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.internal.maintenance.FileSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "encrypt",
    description = {
      "Encrypts plaintext databases in place.",
      "It may be interrupted; run it again to finish. A local database may be open in an application"
          + " that has the same keys and shield.plaintext=read."
    },
    footer = {"  shield encrypt db", "  shield encrypt db --folder /cold/db"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class EncryptCommand extends MaintenanceCommand {
  @Parameters(arity = "1..*", paramLabel = "PATH", description = FolderOptions.PATHS)
  private List<String> paths;

  @Override
  protected void run() throws IOException {
    maintain("Encrypted", paths, Optional.empty(), driver -> driver.run(FileSet::encrypt));
  }
}
