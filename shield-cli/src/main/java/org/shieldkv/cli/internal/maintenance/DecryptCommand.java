package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.shieldkv.cli.internal.command.FolderOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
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

  @Option(names = "--anchor-name", paramLabel = "NAME", description = AnchorCommand.NAME)
  private Optional<String> anchorName = Optional.empty();

  @Override
  protected void run() throws IOException {
    maintain(
        "Decrypted",
        List.of(source),
        anchorName,
        driver -> driver.run(files -> files.decrypt(FolderOptions.requireNamed(target))));
  }
}
