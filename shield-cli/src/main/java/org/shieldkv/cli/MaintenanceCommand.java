package org.shieldkv.cli;

import java.util.Comparator;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.Maintenance;
import org.shieldkv.rocksdb.Progress;
import org.shieldkv.rocksdb.Report;
import picocli.CommandLine.Mixin;

/** A command that runs one {@link Maintenance} operation, and shows its progress and report. */
abstract class MaintenanceCommand extends Subcommand {
  @Mixin FolderOptions folderOptions = new FolderOptions();

  private final String verb;

  /** {@code verb} is what was done to the files, as in "Encrypted". */
  MaintenanceCommand(String verb) {
    this.verb = verb;
  }

  abstract Report perform(Maintenance maintenance, Progress progress);

  @Override
  final Exit run() {
    Report report;
    try (Maintenance maintenance = Maintenance.open(settings())) {
      report = perform(maintenance, new ProgressLines(console(), System::nanoTime));
    }
    Console console = console();
    report.problems().forEach(problem -> console.println("error: " + problem.message()));
    report.tolerated().forEach(finding -> console.println("warning: " + finding.message()));
    report.remaining().forEach(file -> console.println("left: " + Printable.of(file)));
    report.notes().forEach(note -> console.println("note: " + note));
    console.println(
        "%s %s, %s: %s%s."
            .formatted(
                verb,
                Table.count(report.files(), "file"),
                Table.count(report.bytes(), "byte"),
                Table.count(report.problems().size(), "error"),
                report.remaining().isEmpty()
                    ? ""
                    : ", " + Table.count(report.remaining().size(), "file") + " left"));
    return exitOf(report);
  }

  /** Damage outranks the other problems: it is what a monitoring script must not miss. */
  Exit exitOf(Report report) {
    return report.problems().stream()
        .map(problem -> Exit.of(problem.reason()))
        .min(Comparator.comparing((Exit exit) -> exit != Exit.DAMAGED).thenComparing(Exit::code))
        .orElse(report.remaining().isEmpty() ? Exit.OK : Exit.UNFINISHED);
  }
}
