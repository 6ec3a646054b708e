package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.List;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.rocksdb.Maintenance;
import org.shieldkv.rocksdb.Progress;
import org.shieldkv.rocksdb.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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
  @Parameters(
      paramLabel = "PATH",
      description = "A database, a backup folder, one file, or a shield:// URI.")
  private String path;

  @Option(
      names = "--strict",
      description = "Also fails on what a crash leaves. For data that was closed cleanly.")
  private boolean strict;

  @Mixin private AnchorName anchorName = new AnchorName();

  VerifyCommand() {
    super("Checked");
  }

  @Override
  List<String> subjects() {
    return List.of(path);
  }

  @Override
  MaintenanceSummary perform(RootCommands root) throws IOException {
    return MaintenanceSummary.of(root.verify(), List.of());
  }

  @Override
  Report perform(Maintenance maintenance, Progress progress) {
    return maintenance.verify(anchorName.addTo(folderOptions.locate(path)), progress);
  }

  @Override
  Exit exitOf(MaintenanceSummary summary) {
    return strict && !summary.warnings().isEmpty() ? Exit.DAMAGED : super.exitOf(summary);
  }
}
