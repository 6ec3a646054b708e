package org.shieldkv.hadoop.internal.root;

import java.util.ArrayList;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;

/** What a command did and found. Its messages are safe to show. */
public final class Outcome {
  private final List<ShieldException> problems = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private int files;
  private long bytes;

  public List<ShieldException> problems() {
    return List.copyOf(problems);
  }

  /** What a running or crashed HBase looks like. After a clean stop, these point to damage. */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  public int files() {
    return files;
  }

  public long bytes() {
    return bytes;
  }

  void count(Entry entry) {
    files++;
    bytes += entry.status().getLen();
  }

  void add(ShieldException problem) {
    problems.add(problem);
  }

  void add(Entry entry, Exception failure) {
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

  void warn(Entry entry, String what) {
    warnings.add(Printable.of(entry.path()) + " " + what);
  }
}
