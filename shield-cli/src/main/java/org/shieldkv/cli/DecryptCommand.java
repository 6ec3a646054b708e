package org.shieldkv.cli;

import java.nio.file.Path;
import org.shieldkv.rocksdb.Maintenance;
import org.shieldkv.rocksdb.Progress;
import org.shieldkv.rocksdb.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "decrypt",
    description = {
      "Writes a plaintext copy that stock RocksDB opens.",
      "The database must be closed. The copy appears only when it is whole."
    },
    footer = "  shield decrypt db plain-db")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DecryptCommand extends MaintenanceCommand {
  @Parameters(index = "0", paramLabel = "SRC", description = "The database, or a checkpoint.")
  private Path source;

  @Parameters(index = "1", paramLabel = "DST", description = "A folder that does not exist yet.")
  private Path target;

  DecryptCommand() {
    super("Decrypted");
  }

  @Override
  Report perform(Maintenance maintenance, Progress progress) {
    return maintenance.decrypt(
        folderOptions.locate(source), FolderOptions.requireNamed(target), progress);
  }
}
