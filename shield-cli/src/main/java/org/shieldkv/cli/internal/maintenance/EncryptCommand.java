package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.List;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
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
public final class EncryptCommand extends MaintenanceCommand {
  @Parameters(
      paramLabel = "DB",
      description = "The database's folder, or HBase's root as a shield:// URI.")
  private String database;

  EncryptCommand() {
    super("Encrypted");
  }

  @Override
  List<String> subjects() {
    return List.of(database);
  }

  @Override
  MaintenanceSummary perform(RootCommands root) throws IOException {
    return MaintenanceSummary.of(root.encrypt(), List.of());
  }

  @Override
  Report perform(Maintenance maintenance, Progress progress) {
    return maintenance.encrypt(folderOptions.locate(database), progress);
  }
}
