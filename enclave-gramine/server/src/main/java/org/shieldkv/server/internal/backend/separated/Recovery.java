package org.shieldkv.server.internal.backend.separated;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.rocksdb.internal.RemoteStorage;
import org.shieldkv.server.internal.backend.logs.FileKind;
import org.shieldkv.server.internal.backend.logs.LogAppender;
import org.shieldkv.server.internal.backend.logs.Position;
import org.shieldkv.server.internal.backend.logs.ValueLog;
import org.shieldkv.server.internal.backend.logs.ValueLogs;

/** Checks the files against the anchor, which changes nothing, and then takes the store over. */
final class Recovery {
  static final String REMEDY =
      "put the newest files back or, if you trust these, run 'shield backend accept'";

  private final Parts parts;
  private final ValueLogs logs;
  private final RootKeeper keeper;
  private final List<String> names;
  private final boolean accepting;
  private final Root root;
  private final @Nullable Replay replay;
  private final Memtable replayed;

  /** With {@code accepting}, the newest checkpoint counts, whatever the anchor says. */
  Recovery(Parts parts, ValueLogs logs, boolean accepting) throws IOException {
    this.parts = parts;
    this.logs = logs;
    this.accepting = accepting;
    keeper = new RootKeeper(parts.anchor(), parts.slot(), parts.anchorLag());
    names = parts.folder().list();
    root = accepting ? newestRoot() : keeper.root();
    if (root.checkpoint() == 0) {
      requireNoData();
      parts.index().load(new byte[0]);
      replay = null;
      replayed = new Memtable();
    } else {
      Checkpoint checkpoint = load();
      checkpoint.logs().forEach(logs::add);
      parts.index().load(checkpoint.index());
      replay = new Replay(logs, checkpoint);
      replayed = replay.keepUpTo(root.synced());
    }
  }

  RootKeeper keeper() {
    return keeper;
  }

  /** Returns a journal whose frozen memtable holds the synced writes since the checkpoint. */
  Journal takeOver() throws IOException {
    // Only an accepted store can have real files from after the anchor's epoch.
    keeper.takeOver(root.takenOver(accepting ? FileKind.epochOf(root.checkpoint()) : 0));
    sweep(FileKind.CHECKPOINT, id -> id != root.checkpoint());
    sweep(FileKind.LOG, id -> FileKind.epochOf(id) > FileKind.epochOf(root.checkpoint()));
    // After an accept, nobody knows whose the later pages are.
    parts.index().takeOver(keeper, !accepting);
    return new Journal(
        new LogAppender(parts.folder(), logs, keeper.root().epoch(), parts.logBytes()),
        keeper,
        parts.memtableBytes(),
        replayed);
  }

  /** Saves the unsynced writes by writing them again, and seals the first checkpoint. */
  void finish(Journal journal, Checkpointer checkpointer) throws IOException {
    Position start = journal.view().visible();
    if (replay != null) {
      replay.forEachUnsynced(journal::restore);
    }
    checkpointer.finish(start, Set.of());
    Set<Long> known =
        logs.all().stream().map(ValueLog::id).collect(java.util.stream.Collectors.toSet());
    sweep(FileKind.LOG, id -> !known.contains(id));
  }

  private Checkpoint load() throws IOException {
    ByteString sealed = parts.checkpoints().read(root.checkpoint());
    if (!CheckpointFiles.digestOf(sealed).equals(root.digest())) {
      throw new RollbackException(
          "The value logs' folder",
          FileKind.CHECKPOINT.nameOf(root.checkpoint()),
          sealed.isEmpty() ? "no such file" : "other content under that name",
          REMEDY);
    }
    return parts.checkpoints().open(root.checkpoint(), sealed);
  }

  /** A creation that was cut short leaves only empty logs. */
  private void requireNoData() throws IOException {
    for (long id : FileKind.LOG.idsIn(names)) {
      try (RemoteStorage.Reader log = parts.folder().open(FileKind.LOG.nameOf(id))) {
        if (log.length() > 0) {
          throw new RollbackException(
              "The value logs' folder",
              "no store, since the anchor has none of this name",
              FileKind.LOG.nameOf(id),
              "check shield.store and shield.anchor.name or, if you trust these files, run 'shield backend accept'");
        }
      }
    }
  }

  /** A crash can leave a torn checkpoint after the last whole one. */
  private Root newestRoot() throws IOException {
    long[] ids = FileKind.CHECKPOINT.idsIn(names);
    for (int index = ids.length - 1; index >= 0; index--) {
      ByteString sealed = parts.checkpoints().read(ids[index]);
      try {
        Position position = parts.checkpoints().open(ids[index], sealed).position();
        return keeper.root().withCheckpoint(ids[index], CheckpointFiles.digestOf(sealed), position);
      } catch (ShieldException e) {
        if (e.reason() != Reason.DAMAGED || index == 0) {
          throw e;
        }
      }
    }
    throw new ShieldException(
        Reason.SETTINGS, "There is no checkpoint to accept; check shield.server.values");
  }

  private void sweep(FileKind kind, LongPredicate unwanted) throws IOException {
    for (long id : kind.idsIn(names)) {
      if (unwanted.test(id)) {
        parts.folder().delete(kind.nameOf(id));
      }
    }
  }
}
