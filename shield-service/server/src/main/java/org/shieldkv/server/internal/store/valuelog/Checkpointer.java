package org.shieldkv.server.internal.store.valuelog;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.shieldkv.server.internal.store.valuelog.files.LogPosition;
import org.shieldkv.server.internal.store.valuelog.files.ValueFileKind;
import org.shieldkv.server.internal.store.valuelog.files.ValueLog;
import org.shieldkv.server.internal.store.valuelog.files.ValueLogs;

/** Moves the memtable into the index, and seals the result. For one thread at a time. */
final class Checkpointer {
  private final BackendParts parts;
  private final ValueLogs logs;
  private final WritePath writePath;
  private final AnchorRecordWriter root;
  private final ReadBarrier readers;
  private long nextId;
  private LogPosition position = LogPosition.NONE;

  Checkpointer(
      BackendParts parts,
      ValueLogs logs,
      WritePath writePath,
      AnchorRecordWriter root,
      ReadBarrier readers) {
    this.parts = parts;
    this.logs = logs;
    this.writePath = writePath;
    this.root = root;
    this.readers = readers;
    nextId = ValueFileKind.firstIdOf(root.root().epoch());
  }

  /** That of the last checkpoint. */
  LogPosition position() {
    return position;
  }

  /**
   * For a memtable that was frozen at {@code cut}. It also deletes {@code emptied}, whose live
   * records are in that memtable.
   */
  void run(LogPosition cut, Set<ValueLog> emptied) {
    try {
      // A trusted tree changes in place, and must not point past what recovery keeps.
      writePath.sync();
      root.catchUp();
      readers.drain();
      byte[] index =
          parts
              .index()
              .merge(writePath.view().frozen().changes(logs::noteGarbage), logs::noteGarbage);
      writePath.dropFrozen();

      List<ValueLog> kept =
          logs.all().stream()
              .filter(log -> log.id() <= cut.log() && !emptied.contains(log))
              .toList();
      long previous = root.root().checkpoint();
      long id = nextId++;
      root.commit(
          id, parts.checkpoints().write(id, new Checkpoint(cut, writePath.seed(), index, kept)));
      position = cut;

      readers.drain();
      parts.index().release();
      parts.folder().delete(ValueFileKind.CHECKPOINT.nameOf(previous));
      for (ValueLog log : emptied) {
        logs.forget(log);
        parts.folder().delete(log.name());
      }
      logs.settleBefore(cut.log());
    } catch (IOException | RuntimeException | Error e) {
      // After any failure, a later checkpoint would pass over the frozen memtable.
      throw writePath.fail(e);
    }
  }
}
