package org.shieldkv.rocksdb.internal.folder;

import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What RocksDB keeps under a name. Files are listed, and so rewritten, in this order. */
public enum FileKind {
  /** First: once it is encrypted, stock RocksDB refuses the database. */
  CURRENT("CURRENT"),
  /** Second: best-efforts recovery does without {@code CURRENT}, and drops unreadable tables. */
  MANIFEST("MANIFEST-(\\d{1,18})"),
  WAL("(\\d{1,18})\\.log"),
  ARCHIVED_WAL("(\\d{1,18})\\.log"),
  /** A backup adds a checksum or a session to the number. */
  TABLE("(\\d{1,18})(?:_\\w+)?\\.(?:sst|ldb)"),
  BLOB("(\\d{1,18})(?:_\\w+)?\\.blob"),
  /** The write-ahead logs for which an anchor record has no room. */
  ANCHORED_WALS("WALS-\\p{XDigit}{16}"),
  OPTIONS("OPTIONS-(\\d{1,18})"),
  IDENTITY("IDENTITY"),
  /** Who has accepted a database that has no anchor. */
  AUDIT("AUDIT"),
  INFO_LOG("LOG"),
  OLD_INFO_LOG("LOG\\.old(?:\\.\\d+)?"),
  BACKUP_META("(\\d{1,18})"),
  /** On its way in or out. No open depends on it. */
  SCRAP(
      "(?:OPTIONS-)?\\d+\\.dbtmp|COMPACTION_PROGRESS-\\d+(?:\\.dbtmp)?|\\d+\\.\\w+\\.trash|\\.(?:MANIFEST-)?\\d[\\w.]*\\.tmp"),
  /** Of no database: SHIELD's other files, and tables that are to be ingested. */
  OTHER(".*");

  private final Pattern name;

  FileKind(String name) {
    this.name = Pattern.compile(name);
  }

  /** The file at {@code path}, if {@code baseName} is of this kind. */
  Optional<DatabaseFile> match(Path path, String baseName) {
    Matcher match = name.matcher(baseName);
    if (!match.matches()) {
      return Optional.empty();
    }
    long number = match.groupCount() == 0 ? 0 : Long.parseLong(match.group(1));
    return Optional.of(new DatabaseFile(path, this, number));
  }

  public boolean holdsRecords() {
    return this == TABLE || this == BLOB || this == WAL || this == ARCHIVED_WAL;
  }

  /** Whether a file of this kind counts only if it has a pin. */
  public boolean isPinned() {
    return holdsRecords() || this == MANIFEST || this == OPTIONS;
  }

  public boolean isCurrentOrManifest() {
    return this == CURRENT || this == MANIFEST;
  }
}
