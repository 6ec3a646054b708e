package org.shieldkv.rocksdb;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.folder.Listing;

/** What a {@link Maintenance} operation did and found. Its messages are safe to show and to log. */
public final class Report {
  /**
   * Something about one file.
   *
   * @param position where in the stored file, if that is known
   */
  public record Finding(Path file, Reason reason, OptionalLong position, String message) {}

  private final Map<String, Finding> problems = new LinkedHashMap<>();
  private final List<Finding> tolerated = new ArrayList<>();
  private final List<Path> remaining = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private int files;
  private long bytes;

  Report() {}

  /** Whether there are no {@link #problems} and nothing is {@link #remaining}. */
  public boolean isComplete() {
    return problems.isEmpty() && remaining.isEmpty();
  }

  /** How many files were rewritten, copied or checked. */
  public int files() {
    return files;
  }

  /** Their size on the storage, before the operation. */
  public long bytes() {
    return bytes;
  }

  /** Files that are damaged, missing, plaintext or unreadable. They were left as they are. */
  public List<Finding> problems() {
    return List.copyOf(problems.values());
  }

  /**
   * What a running or crashed database looks like: logs without a seal, and unfinished files that
   * nothing refers to. In a database that was closed cleanly, these point to damage.
   */
  public List<Finding> tolerated() {
    return List.copyOf(tolerated);
  }

  /** Files that are still to be rewritten, which must wait for RocksDB to be done with them. */
  public List<Path> remaining() {
    return List.copyOf(remaining);
  }

  /** Sentences for the operator, such as which foreign files were left alone. */
  public List<String> notes() {
    return List.copyOf(notes);
  }

  void count(long fileBytes) {
    files++;
    bytes += fileBytes;
  }

  /** One damaged manifest is met on several paths, and is reported once, most precisely. */
  void addProblem(Finding problem) {
    problems.put(problem.message(), problem);
  }

  void addProblem(Path file, ShieldException e) {
    addProblem(new Finding(file, e.reason(), OptionalLong.empty(), String.valueOf(e.getMessage())));
  }

  void dropProblems(Path file, Reason reason) {
    problems
        .values()
        .removeIf(problem -> problem.file().equals(file) && problem.reason() == reason);
  }

  boolean hasProblemWith(Path file) {
    return problems.values().stream().anyMatch(problem -> problem.file().equals(file));
  }

  void tolerate(Path file, String what) {
    tolerated.add(
        new Finding(file, Reason.DAMAGED, OptionalLong.empty(), Printable.of(file) + " " + what));
  }

  void addRemaining(Path file) {
    remaining.add(file);
  }

  void note(String sentence) {
    notes.add(sentence);
  }

  void noteForeign(Listing listing) {
    listing
        .foreign()
        .forEach(path -> note(Printable.of(path) + " is not this database's; it was skipped"));
  }

  @Override
  public String toString() {
    return "Report[files=%s, problems=%s, remaining=%s]"
        .formatted(files, problems.keySet(), Printable.of(remaining));
  }
}
