package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.List;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.rocksdb.Maintenance;
import org.shieldkv.rocksdb.Progress;
import org.shieldkv.rocksdb.Report;
import picocli.CommandLine.Mixin;

/** A command that works through files, and shows its progress and what it found. */
abstract class MaintenanceCommand extends Subcommand {
  @Mixin FolderOptions folderOptions = new FolderOptions();

  private final String verb;

  /** {@code verb} is what was done to the files, as in "Encrypted". */
  MaintenanceCommand(String verb) {
    this.verb = verb;
  }

  /** The paths or {@code shield://} URIs that it reads. */
  abstract List<String> subjects();

  abstract Report perform(Maintenance maintenance, Progress progress);

  abstract MaintenanceSummary perform(RootCommands root) throws IOException;

  @Override
  protected final Exit run() throws IOException {
    ProgressLines progress = new ProgressLines(console(), System::nanoTime);
    MaintenanceSummary summary;
    if (subjects().stream().anyMatch(Mount::isShield)) {
      try (RootFiles root = folderOptions.openRoot(subjects(), settings())) {
        summary = perform(new RootCommands(root, progress::update));
      }
    } else {
      try (Maintenance maintenance = Maintenance.open(settings())) {
        summary = MaintenanceSummary.of(perform(maintenance, progress));
      }
    }
    summary.print(verb, console());
    return exitOf(summary);
  }

  Exit exitOf(MaintenanceSummary summary) {
    return summary.exit();
  }
}
