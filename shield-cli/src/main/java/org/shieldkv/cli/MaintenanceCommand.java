package org.shieldkv.cli;

import java.io.IOException;
import java.util.List;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.root.Root;
import org.shieldkv.hadoop.internal.root.RootCommands;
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

  abstract Summary perform(RootCommands root) throws IOException;

  @Override
  final Exit run() throws IOException {
    ProgressLines progress = new ProgressLines(console(), System::nanoTime);
    Summary summary;
    if (subjects().stream().anyMatch(Mount::isShield)) {
      try (Root root = folderOptions.openRoot(subjects(), settings())) {
        summary = perform(new RootCommands(root, progress::update));
      }
    } else {
      try (Maintenance maintenance = Maintenance.open(settings())) {
        summary = Summary.of(perform(maintenance, progress));
      }
    }
    summary.print(verb, console());
    return exitOf(summary);
  }

  Exit exitOf(Summary summary) {
    return summary.exit();
  }
}
