package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.FolderSearch;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.folder.HeaderScan;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = {
      "Lists each file with its key, and what is still plaintext.",
      "It needs no secret, so it shows what headers claim; 'shield verify' checks them."
    },
    footer = {"  shield status db", "  shield status db --json | jq .totals"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class StatusCommand extends Subcommand {
  @Parameters(
      paramLabel = "DB",
      description = "A database, a BackupEngine's folder, or a shield:// URI.")
  private String database;

  @Option(names = "--json", description = "Prints one JSON object.")
  private boolean json;

  @Mixin private FolderOptions folderOptions;

  @Override
  protected Exit run() throws IOException {
    if (Mount.isShield(database)) {
      return showRoot();
    }
    Location location = folderOptions.locate(database);
    List<String> warnings = new ArrayList<>();
    HeaderScan survey = HeaderScan.of(new FolderSearch(config()).find(location, warnings));
    StatusView view = StatusView.of(Path.of(database), survey, warnings);
    return show(view);
  }

  private Exit showRoot() throws IOException {
    try (RootFiles root = folderOptions.openRoot(List.of(database), settingsOrNone())) {
      return show(StatusView.of(database, root.surveyWithPins()));
    }
  }

  private Exit show(StatusView view) {
    if (json) {
      console().println(view.toJson());
    } else {
      view.print(console());
    }
    return Exit.OK;
  }
}
