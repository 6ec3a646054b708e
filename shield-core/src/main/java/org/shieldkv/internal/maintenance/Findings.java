package org.shieldkv.internal.maintenance;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.Verification;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;

/** What a maintenance command did and found. Its messages are safe to show. For one thread. */
public final class Findings {
  /**
   * Something about one file.
   *
   * @param position where in the stored file, if that is known
   */
  public record Finding(String file, Reason reason, OptionalLong position, String message) {}

  /** By message, since one bad manifest or list is met on several paths. */
  private final Map<String, Finding> problems = new LinkedHashMap<>();

  private final List<Finding> warnings = new ArrayList<>();
  private final Set<String> remaining = new LinkedHashSet<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<String, Long> done = new HashMap<>();

  public List<Finding> problems() {
    return List.copyOf(problems.values());
  }

  /** What a running or crashed database looks like. After a clean stop, these point to damage. */
  public List<Finding> warnings() {
    return List.copyOf(warnings);
  }

  /** The files that are still to be rewritten, once their writer is done with them. */
  public List<String> remaining() {
    return List.copyOf(remaining);
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  public boolean isComplete() {
    return problems.isEmpty() && remaining.isEmpty();
  }

  /** How many files were rewritten, copied or checked. */
  public int files() {
    return done.size();
  }

  public long bytes() {
    return done.values().stream().mapToLong(Long::longValue).sum();
  }

  public void count(Object file, long bytes) {
    done.put(file.toString(), bytes);
  }

  public boolean hasCounted(Object file) {
    return done.containsKey(file.toString());
  }

  public void addProblem(Object file, Exception failure) {
    // A stream of shield:// wraps SHIELD's own failures.
    Throwable cause =
        failure instanceof IOException && failure.getCause() instanceof ShieldException own
            ? own
            : failure;
    if (cause instanceof IOException io) {
      add(
          file,
          Reason.IO,
          Printable.of(file) + " cannot be read or written: " + IoErrors.cause(io));
    } else if (cause instanceof ShieldException e) {
      add(file, e.reason(), String.valueOf(e.getMessage()));
    } else {
      throw new IllegalStateException(failure);
    }
  }

  /** Names each bad position. */
  public void addDamage(Object file, Verification found) {
    for (Verification.Damage damage : found.damage()) {
      OptionalLong position = OptionalLong.of(damage.position());
      problems.put(
          damage.message(),
          new Finding(file.toString(), Reason.DAMAGED, position, damage.message()));
    }
    if (found.damage().size() == Verification.MAX_DAMAGE) {
      note(Printable.of(file) + " may be damaged in more places than are listed");
    }
  }

  public boolean hasProblemWith(Object file) {
    return problems.values().stream().anyMatch(problem -> problem.file().equals(file.toString()));
  }

  public void dropProblems(Object file, Reason reason) {
    problems
        .values()
        .removeIf(problem -> problem.file().equals(file.toString()) && problem.reason() == reason);
  }

  /** {@code what} continues a sentence that starts with the file. */
  public void warn(Object file, String what) {
    warnings.add(
        new Finding(
            file.toString(),
            Reason.DAMAGED,
            OptionalLong.empty(),
            Printable.of(file) + " " + what));
  }

  public void leave(Object file) {
    remaining.add(file.toString());
  }

  public void note(String sentence) {
    notes.add(sentence);
  }

  public Findings addAll(Findings other) {
    problems.putAll(other.problems);
    warnings.addAll(other.warnings);
    remaining.addAll(other.remaining);
    notes.addAll(other.notes);
    done.putAll(other.done);
    return this;
  }

  private void add(Object file, Reason reason, String message) {
    problems.putIfAbsent(
        message, new Finding(file.toString(), reason, OptionalLong.empty(), message));
  }
}
