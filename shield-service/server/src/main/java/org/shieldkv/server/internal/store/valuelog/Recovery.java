package org.shieldkv.server.internal.store.valuelog;

import static java.util.stream.Collectors.toSet;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;
import org.shieldkv.server.internal.store.valuelog.files.LogAppender;
import org.shieldkv.server.internal.store.valuelog.files.LogPosition;
import org.shieldkv.server.internal.store.valuelog.files.ValueFileKind;
import org.shieldkv.server.internal.store.valuelog.files.ValueLog;
import org.shieldkv.server.internal.store.valuelog.files.ValueLogs;

/**
 * Checks the files against the anchor, and then takes the store over. Unless it is {@link
 * #accepting}, the check changes nothing.
 */
final class Recovery {
  static final String REMEDY =
      "put the newest files back or, if you trust these, run 'shield backend accept'";

  private final BackendParts parts;
  private final ValueLogs logs;
  private final AnchorRecordWriter recordWriter;
  private final List<String> names;
  private final boolean accepting;
  private final AnchorRecord root;
  private final @Nullable LogReplay replay;
  private final Memtable replayed;

  Recovery(BackendParts parts, ValueLogs logs) throws IOException {
    this(parts, logs, false);
  }

  private Recovery(BackendParts parts, ValueLogs logs, boolean accepting) throws IOException {
    this.parts = parts;
    this.logs = logs;
    this.accepting = accepting;
    recordWriter = new AnchorRecordWriter(parts.anchor(), parts.slot(), parts.anchorLag());
    names = parts.folder().list();
    root = accepting ? newestRoot() : recordWriter.root();
    if (root.checkpoint() == 0) {
      requireNoData();
      parts.index().load(new byte[0]);
      replay = null;
      replayed = new Memtable();
    } else {
      Checkpoint checkpoint = load();
      checkpoint.logs().forEach(logs::add);
      parts.index().load(checkpoint.index());
      replay = new LogReplay(logs, checkpoint);
      replayed = replay.keepUpTo(root.synced());
    }
  }

  /** The newest checkpoint counts, whatever the anchor says. It is audited first. */
  static Recovery accepting(BackendParts parts, ValueLogs logs, AuditEvent event)
      throws IOException {
    parts.anchor().audit(parts.slot(), event);
    try {
      parts.anchor().repair(parts.slot());
      return new Recovery(parts, logs, true);
    } catch (IOException | ShieldException e) {
      try {
        parts.anchor().audit(parts.slot(), event.failedBy(e));
      } catch (ShieldException second) {
        e.addSuppressed(second);
      }
      throw e;
    }
  }

  AnchorRecordWriter recordWriter() {
    return recordWriter;
  }

  /** Returns a write path whose frozen memtable holds the synced writes since the checkpoint. */
  WritePath takeOver() throws IOException {
    // Only an accepted store can have real files from after the anchor's epoch.
    recordWriter.takeOver(root.takenOver(accepting ? ValueFileKind.epochOf(root.checkpoint()) : 0));
    sweep(ValueFileKind.CHECKPOINT, id -> id != root.checkpoint());
    sweep(
        ValueFileKind.LOG,
        id -> ValueFileKind.epochOf(id) > ValueFileKind.epochOf(root.checkpoint()));
    // After an accept, nobody knows whose the later pages are.
    parts.index().takeOver(recordWriter, !accepting);
    return new WritePath(
        new LogAppender(parts.folder(), logs, recordWriter.root().epoch(), parts.logBytes()),
        recordWriter,
        parts.memtableBytes(),
        replayed);
  }

  /** Saves the unsynced writes by writing them again, and seals the first checkpoint. */
  void finish(WritePath writePath, Checkpointer checkpointer) throws IOException {
    LogPosition start = writePath.view().visible();
    if (replay != null) {
      replay.forEachUnsynced(edits -> writePath.write(edits, false));
    }
    checkpointer.run(start, Set.of());
    Set<Long> known = logs.all().stream().map(ValueLog::id).collect(toSet());
    sweep(ValueFileKind.LOG, id -> !known.contains(id));
  }

  private Checkpoint load() throws IOException {
    ByteString sealed = parts.checkpoints().read(root.checkpoint());
    if (!CheckpointFiles.digestOf(sealed).equals(root.digest())) {
      throw new RollbackException(
          "The value logs' folder",
          ValueFileKind.CHECKPOINT.nameOf(root.checkpoint()),
          sealed.isEmpty() ? "no such file" : "other content under that name",
          REMEDY);
    }
    return parts.checkpoints().open(root.checkpoint(), sealed);
  }

  /** A creation that was cut short leaves only empty logs. */
  private void requireNoData() throws IOException {
    for (long id : ValueFileKind.LOG.idsIn(names)) {
      try (RemoteStorage.Reader log = parts.folder().open(ValueFileKind.LOG.nameOf(id))) {
        if (log.length() > 0) {
          throw new RollbackException(
              "The value logs' folder",
              "no store, since the anchor has none of this name",
              ValueFileKind.LOG.nameOf(id),
              "check shield.store and shield.anchor.name or, if you trust these files, run 'shield backend accept'");
        }
      }
    }
  }

  /** A crash can leave a torn checkpoint after the last whole one. */
  private AnchorRecord newestRoot() throws IOException {
    long[] ids = ValueFileKind.CHECKPOINT.idsIn(names);
    if (Arrays.binarySearch(ids, recordWriter.root().checkpoint()) > 0) {
      throw new ShieldException(
          Reason.CONFLICT,
          "The value logs' folder has the current %s beside the older %s; restore a backup into an empty folder, or delete the older one"
              .formatted(
                  ValueFileKind.CHECKPOINT.nameOf(recordWriter.root().checkpoint()),
                  ValueFileKind.CHECKPOINT.nameOf(ids[0])));
    }
    for (int index = ids.length - 1; index >= 0; index--) {
      ByteString sealed = parts.checkpoints().read(ids[index]);
      Checkpoint checkpoint;
      try {
        checkpoint = parts.checkpoints().open(ids[index], sealed);
      } catch (ShieldException e) {
        if (e.reason() != Reason.DAMAGED || index == 0) {
          throw e;
        }
        continue;
      }
      return adopt(ids[index], sealed, checkpoint);
    }
    throw new ShieldException(
        Reason.SETTINGS, "There is no checkpoint to accept; check shield.server.values");
  }

  /**
   * The store that a backup was taken of may still run, under another anchor, and would delete the
   * pages that this one uses. No anchor may therefore name a checkpoint that shares them.
   */
  private AnchorRecord adopt(long id, ByteString sealed, Checkpoint checkpoint) throws IOException {
    LogPosition position = checkpoint.position();
    Optional<byte[]> own = parts.index().copyIfShared(checkpoint.index());
    if (own.isEmpty()) {
      return recordWriter.root().withCheckpoint(id, CheckpointFiles.digestOf(sealed), position);
    }
    Checkpoint copy = new Checkpoint(position, checkpoint.seed(), own.get(), checkpoint.logs());
    parts.folder().delete(ValueFileKind.CHECKPOINT.nameOf(id + 1));
    return recordWriter
        .root()
        .withCheckpoint(id + 1, parts.checkpoints().write(id + 1, copy), position);
  }

  private void sweep(ValueFileKind kind, LongPredicate unwanted) throws IOException {
    for (long id : kind.idsIn(names)) {
      if (unwanted.test(id)) {
        parts.folder().delete(kind.nameOf(id));
      }
    }
  }
}
