package org.shieldkv.cli;

import java.nio.file.Path;
import org.shieldkv.rocksdb.Maintenance;
import org.shieldkv.rocksdb.Progress;
import org.shieldkv.rocksdb.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "encrypt",
    description = {
      "Encrypts a plaintext database in place.",
      "It may be interrupted; run it again to finish. The database may be open in an application"
          + " that has the same keys and shield.plaintext=read."
    },
    footer = {"  shield encrypt db", "  shield encrypt db --folder /cold/db"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class EncryptCommand extends MaintenanceCommand {
  @Parameters(paramLabel = "DB", description = "The database's folder.")
  private Path database;

  EncryptCommand() {
    super("Encrypted");
  }

  @Override
  Report perform(Maintenance maintenance, Progress progress) {
    return maintenance.encrypt(folderOptions.locate(database), progress);
  }
}
