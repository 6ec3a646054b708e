package org.shieldkv.rocksdb;

import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.text.Printable;

/** What a {@link Maintenance} operation did and found. Its messages are safe to show and to log. */
public final class Report {
  /**
   * Something about one file.
   *
   * @param position where in the stored file, if that is known
   */
  public record Finding(Path file, Reason reason, OptionalLong position, String message) {}

  private final Findings findings;

  Report(Findings findings) {
    this.findings = findings;
  }

  /** Whether there are no {@link #problems} and nothing is {@link #remaining}. */
  public boolean isComplete() {
    return findings.isComplete();
  }

  /** How many files were rewritten, copied or checked. */
  public int files() {
    return findings.files();
  }

  /** Their size on the storage, before the operation. */
  public long bytes() {
    return findings.bytes();
  }

  /** Files that are damaged, missing, plaintext or unreadable. They were left as they are. */
  public List<Finding> problems() {
    return publish(findings.problems());
  }

  /**
   * What a running or crashed database looks like: logs without a seal, and unfinished files that
   * nothing refers to. In a database that was closed cleanly, these point to damage.
   */
  public List<Finding> tolerated() {
    return publish(findings.warnings());
  }

  /** Files that are still to be rewritten, which must wait for RocksDB to be done with them. */
  public List<Path> remaining() {
    return findings.remaining().stream().map(Path::of).toList();
  }

  /** Sentences for the operator, such as which foreign files were left alone. */
  public List<String> notes() {
    return findings.notes();
  }

  private static List<Finding> publish(List<Findings.Finding> all) {
    return all.stream()
        .map(one -> new Finding(Path.of(one.file()), one.reason(), one.position(), one.message()))
        .toList();
  }

  @Override
  public String toString() {
    return "Report[files=%s, problems=%s, remaining=%s]"
        .formatted(
            files(), problems().stream().map(Finding::message).toList(), Printable.of(remaining()));
  }
}
