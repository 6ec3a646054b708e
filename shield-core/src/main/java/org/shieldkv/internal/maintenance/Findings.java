package org.shieldkv.internal.maintenance;

import org.shieldkv.hadoop.internal.maintenance.RootFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;

/** What a command did and found. Its messages are safe to show. */
public final class Findings {
  private final Map<String, ShieldException> problems = new LinkedHashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private final Set<String> remaining = new TreeSet<>();
  private final List<String> notes = new ArrayList<>();
  private int files;
  private long bytes;

  public List<ShieldException> problems() {
    return List.copyOf(problems.values());
  }

  /** What a running or crashed HBase looks like. After a clean stop, these point to damage. */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** The paths of the files that are open, and so could not be rewritten. */
  public List<String> remaining() {
    return List.copyOf(remaining);
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  public int files() {
    return files;
  }

  public long bytes() {
    return bytes;
  }

  void count(RootFile entry) {
    files++;
    bytes += entry.status().getLen();
  }

  void add(ShieldException problem) {
    // One bad list is met again at each file below it.
    problems.putIfAbsent(String.valueOf(problem.getMessage()), problem);
  }

  void add(RootFile entry, Exception failure) {
    Throwable cause = failure.getCause() instanceof ShieldException e ? e : failure;
    add(
        cause instanceof ShieldException e
            ? e
            : new ShieldException(
                Reason.IO,
                Printable.of(entry.path())
                    + ": "
                    + Printable.of(
                        String.valueOf(failure.getMessage()).lines().findFirst().orElse(""))));
  }

  void leave(RootFile entry) {
    remaining.add(entry.path().toUri().getPath());
  }

  void note(String text) {
    notes.add(text);
  }

  void warn(RootFile entry, String what) {
    warnings.add(Printable.of(entry.path()) + " " + what);
  }
}
