package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.List;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.NamedFiles;
import org.shieldkv.cli.internal.command.Subcommand;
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
  @Parameters(paramLabel = "PATH", description = FolderOptions.PATHS)
  private String path;

  @Option(names = "--json", description = "Prints one JSON object.")
  private boolean json;

  @Mixin private FolderOptions folderOptions;

  @Override
  protected void run() throws IOException {
    StatusView view;
    try (NamedFiles files = new NamedFiles(settingsOrNone(), false)) {
      view = new StatusView(path, files.open(List.of(path), folderOptions).sets().get(0).list());
    }
    if (json) {
      println(view.toJson());
    } else {
      view.print(console());
    }
  }
}
