package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.NamedFiles;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.maintenance.MaintenanceDriver;
import org.shieldkv.internal.text.Printable;
import picocli.CommandLine.Mixin;

/** A command that works through files, and shows its progress and what it found. */
abstract class MaintenanceCommand extends Subcommand {
  @Mixin private FolderOptions folderOptions = new FolderOptions();

  interface Work {
    Findings on(MaintenanceDriver driver) throws IOException;
  }

  /**
   * Does the work, prints its findings, and sets the exit code by them.
   *
   * @param verb what is done to the files, as in "Encrypted"
   */
  final Findings maintain(String verb, List<String> paths, Optional<String> anchorName, Work work)
      throws IOException {
    try (NamedFiles files = new NamedFiles(settings(), true)) {
      ProgressLines progress = new ProgressLines(console(), System::nanoTime);
      Findings findings = work.on(files.open(paths, folderOptions, anchorName, progress));
      print(findings, verb, console());
      exitWith(exitOf(findings));
      return findings;
    }
  }

  static void print(Findings findings, String verb, Console console) {
    List<String> remaining = findings.remaining();
    findings.problems().forEach(problem -> console.println("error: " + problem.message()));
    findings.warnings().forEach(warning -> console.println("warning: " + warning.message()));
    remaining.forEach(file -> console.println("left: " + Printable.of(file)));
    findings.notes().forEach(note -> console.println("note: " + note));
    console.println(
        "%s %s, %s: %s%s."
            .formatted(
                verb,
                Table.count(findings.files(), "file"),
                Table.count(findings.bytes(), "byte"),
                Table.count(findings.problems().size(), "error"),
                remaining.isEmpty() ? "" : ", " + Table.count(remaining.size(), "file") + " left"));
  }

  /** Damage outranks the other problems: it is what a monitoring script must not miss. */
  static Exit exitOf(Findings findings) {
    return findings.problems().stream()
        .map(problem -> Exit.of(problem.reason()))
        .min(Comparator.comparing((Exit exit) -> exit != Exit.DAMAGED).thenComparing(Exit::code))
        .orElse(findings.remaining().isEmpty() ? Exit.OK : Exit.UNFINISHED);
  }
}
