package org.shieldkv.rocksdb;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.AuditEvent.Action;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.NativeFolder;
import org.shieldkv.rocksdb.internal.engine.NativeEngine;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks one database's files against each other and its anchor, if it has one, or accepts them as
 * they are; {@code docs/guides/rollback.md} has the procedures. Immutable, and good for as long as
 * its {@link ShieldEnv} is open.
 *
 * <pre>{@code
 * shield.anchorOf(path).named("orders").accept("Restored the backup of 3 May");
 * }</pre>
 */
public final class DatabaseAnchor {
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseAnchor.class);

  /** What all databases of a {@link ShieldEnv} share. */
  record Shared(
      NativeEngine engine, AnchorConfig anchorConfig, Optional<Anchor> anchor, String store) {}

  private final Shared shared;
  private final Optional<String> name;

  /** The database's, that of its logs or an empty one, and any more for its tables. */
  private final List<String> folders;

  DatabaseAnchor(Shared shared, String path) {
    this(shared, Optional.empty(), List.of(requireNamed(path), ""));
  }

  private DatabaseAnchor(Shared shared, Optional<String> name, List<String> folders) {
    this.shared = shared;
    this.name = name;
    this.folders = folders;
  }

  /** With the name that the application gives to {@code applyTo}. */
  public DatabaseAnchor named(String anchorName) {
    return new DatabaseAnchor(shared, Optional.of(anchorName), folders);
  }

  /** With the database's {@code wal_dir}. */
  public DatabaseAnchor withWalFolder(String folder) {
    List<String> changed = new ArrayList<>(folders);
    changed.set(1, requireNamed(folder));
    return new DatabaseAnchor(shared, name, changed);
  }

  /** With one more of the database's {@code db_paths} or {@code cf_paths}. */
  public DatabaseAnchor withFolder(String folder) {
    List<String> changed = new ArrayList<>(folders);
    changed.add(requireNamed(folder));
    return new DatabaseAnchor(shared, name, changed);
  }

  /**
   * Checks the files against the record and the pins. It changes nothing, and the database may be
   * open. It is empty if there is neither a database nor a record of one.
   *
   * @throws ShieldException if the database would be refused; a {@link RollbackException} under an
   *     anchor or on a trusted volume
   */
  public Optional<AnchorStatus> status() {
    try (NativeFolder database = openFolder()) {
      return statusOf(database);
    }
  }

  /**
   * Makes the files of a closed database, as they are now, the ones that count. Whatever was
   * written after them is given up, and the writer of any other copy is fenced. It is audited
   * first. If it is interrupted, run it again.
   *
   * @param reason up to 1,024 characters for the audit trail
   */
  public AnchorStatus accept(String reason) {
    try (NativeFolder database = openFolder()) {
      Slot slot = database.slot(shared.store());
      AuditEvent event = AuditEvent.here(Action.ACCEPT, reason, findingOf(database));
      audit(database, slot, event);
      try {
        shared.anchor().ifPresent(anchor -> anchor.repair(slot));
        database.accept();
      } catch (ShieldException e) {
        try {
          audit(database, slot, event.failedBy(e));
        } catch (ShieldException second) {
          e.addSuppressed(second);
        }
        throw e;
      }
      return statusOf(database)
          .orElseThrow(
              () -> new ShieldException(Reason.CONFLICT, "The database was destroyed meanwhile"));
    }
  }

  /**
   * Removes the record, so that an empty database can be created under its name, and fences any
   * writer. {@code RocksDB.destroyDB} does that by itself. It is audited first.
   *
   * @param reason up to 1,024 characters for the audit trail
   * @return false if there was no record
   */
  public boolean release(String reason) {
    if (shared.anchor().isEmpty()) {
      throw new ShieldException(
          Reason.SETTINGS, "Only shield.anchor keeps records, so there is none to release");
    }
    Anchor anchor = shared.anchor().get();
    try (NativeFolder database = openFolder()) {
      return anchor.release(
          database.slot(shared.store()),
          AuditEvent.here(Action.RELEASE, reason, findingOf(database)));
    }
  }

  private NativeFolder openFolder() {
    List<byte[]> paths = folders.stream().map(NativeEngine::pathBytes).toList();
    return shared.engine().folderOf(shared.anchorConfig().nameOf(name), paths);
  }

  private Optional<AnchorStatus> statusOf(NativeFolder database) {
    return Optional.of(database.inspect().requireWhole())
        .filter(found -> found.manifest() != 0)
        .map(found -> new AnchorStatus(database.slot(shared.store()).name(), found));
  }

  private String findingOf(NativeFolder database) {
    try {
      return statusOf(database)
          .map(status -> "The files agree with " + status)
          .orElse("There is no database");
    } catch (ShieldException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private void audit(NativeFolder database, Slot slot, AuditEvent event) {
    Optional<Path> trusted = shared.anchorConfig().trustedFolder();
    if (shared.anchor().isPresent()) {
      shared.anchor().get().audit(slot, event);
    } else if (trusted.isPresent()) {
      event.appendTo(trusted.get(), slot);
    } else {
      database.audit(event.toJson(slot));
    }
    LOG.warn(
        "{} of {}: {}", event.action(), Printable.of(slot.name()), Printable.of(event.finding()));
  }

  private static String requireNamed(String folder) {
    if (folder.isEmpty()) {
      throw new ShieldException(Reason.ARGUMENT, "A path is empty; write . for the working folder");
    }
    return folder;
  }
}
