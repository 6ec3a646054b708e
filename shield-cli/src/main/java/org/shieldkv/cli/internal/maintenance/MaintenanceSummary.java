package org.shieldkv.cli.internal.maintenance;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.Report;

/** What a maintenance command did, to a database or below a {@code shield://} folder. */
public record MaintenanceSummary(
    int files,
    long bytes,
    List<Problem> problems,
    List<String> warnings,
    List<Path> remaining,
    List<String> notes) {
  record Problem(Reason reason, String message) {}

  static MaintenanceSummary of(Report report) {
    return new MaintenanceSummary(
        report.files(),
        report.bytes(),
        report.problems().stream()
            .map(found -> new Problem(found.reason(), found.message()))
            .toList(),
        report.tolerated().stream().map(Report.Finding::message).toList(),
        report.remaining(),
        report.notes());
  }

  static MaintenanceSummary of(Findings outcome, List<String> notes) {
    return new MaintenanceSummary(
        outcome.files(),
        outcome.bytes(),
        outcome.problems().stream()
            .map(e -> new Problem(e.reason(), String.valueOf(e.getMessage())))
            .toList(),
        outcome.warnings(),
        outcome.remaining().stream().map(Path::of).toList(),
        Stream.concat(outcome.notes().stream(), notes.stream()).toList());
  }

  /** {@code verb} is what was done to the files, as in "Encrypted". */
  void print(String verb, Console console) {
    problems.forEach(problem -> console.println("error: " + problem.message()));
    warnings.forEach(warning -> console.println("warning: " + warning));
    remaining.forEach(file -> console.println("left: " + Printable.of(file)));
    notes.forEach(note -> console.println("note: " + note));
    console.println(
        "%s %s, %s: %s%s."
            .formatted(
                verb,
                Table.count(files, "file"),
                Table.count(bytes, "byte"),
                Table.count(problems.size(), "error"),
                remaining.isEmpty() ? "" : ", " + Table.count(remaining.size(), "file") + " left"));
  }

  /** Damage outranks the other problems: it is what a monitoring script must not miss. */
  public Exit exit() {
    return problems.stream()
        .map(problem -> Exit.of(problem.reason()))
        .min(Comparator.comparing((Exit exit) -> exit != Exit.DAMAGED).thenComparing(Exit::code))
        .orElse(remaining.isEmpty() ? Exit.OK : Exit.UNFINISHED);
  }
}
