package org.shieldkv.internal.format;

import java.util.regex.Pattern;
import org.shieldkv.internal.text.Printable;

/**
 * The path that a file is opened under, and what the format makes of its last part.
 *
 * @param ofRocksDb whether the name means what it does in a database's folder
 */
public record FileName(String path, boolean ofRocksDb) {
  private static final Pattern BOUND = Pattern.compile("\\d+\\.log|\\d+\\.blob|MANIFEST-\\d+");

  /** With {@code db_log_dir}, RocksDB puts the database's path before the info log's name. */
  private static final Pattern WAL_OR_INFO_LOG =
      Pattern.compile("\\d+\\.log|(.*_)?LOG(\\.old\\.\\d+)?");

  FileName(String path) {
    this(path, true);
  }

  String base() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Whether a file that was created as {@code original} may be opened under this name. */
  boolean admits(String original) {
    String base = base();
    return !ofRocksDb
        || !BOUND.matcher(base).matches()
        || original.equals(base)
        || original.equals("." + base + ".tmp");
  }

  /** Whether a crash can leave a file of this name without a header. */
  boolean mayBeUnfinished() {
    return ofRocksDb && WAL_OR_INFO_LOG.matcher(base()).matches();
  }

  @Override
  public String toString() {
    return Printable.of(path);
  }
}
