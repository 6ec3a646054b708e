package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.maintenance.MaintenanceDriver;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "decrypt",
    description = {
      "Writes a plaintext copy that stock RocksDB or HBase opens.",
      "The database must be closed. The copy appears only when it is whole."
    },
    footer = "  shield decrypt db plain-db")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class DecryptCommand extends MaintenanceCommand {
  @Parameters(
      index = "0",
      paramLabel = "SRC",
      description = "The database, a checkpoint, or a stopped HBase's root as a shield:// URI.")
  private String source;

  @Parameters(index = "1", paramLabel = "DST", description = "A folder that does not exist yet.")
  private String target;

  @Mixin private AnchorName anchorName = new AnchorName();

  DecryptCommand() {
    super("Decrypted");
  }

  @Override
  List<String> subjects() {
    return List.of(source);
  }

  @Override
  Findings perform(MaintenanceDriver driver) throws IOException {
    return driver.run(files -> files.decrypt(FolderOptions.requireNamed(target)));
  }

  @Override
  Optional<String> anchorName() {
    return anchorName.name;
  }
}
