package org.shieldkv.server.internal.store.valuelog;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.shieldkv.RollbackException;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.server.internal.store.valuelog.files.LogPosition;
import org.shieldkv.server.internal.store.valuelog.files.LogRecord;
import org.shieldkv.server.internal.store.valuelog.files.LogScanner;
import org.shieldkv.server.internal.store.valuelog.files.ValueLog;
import org.shieldkv.server.internal.store.valuelog.files.ValueLogs;

/** Reads the batches that one writer appended after a checkpoint. */
final class LogReplay {
  private final ValueLogs logs;
  private final byte[] seed;
  private LogScanner scanner;
  private LogPosition position;

  /** {@code logs} has those of the checkpoint. */
  LogReplay(ValueLogs logs, Checkpoint checkpoint) {
    this.logs = logs;
    seed = checkpoint.seed();
    position = checkpoint.position();
    ValueLog first = logs.add(ValueLog.derive(seed, position.log()));
    first.setLength(position.offset());
    scanner = new LogScanner(logs, first, position.offset());
  }

  /** Makes the batches before {@code synced} part of the store, where they are. */
  Memtable keepUpTo(LogPosition synced) {
    Memtable kept = new Memtable();
    while (synced.isAfter(position)) {
      List<LogRecord> batch = next();
      if (batch == null) {
        throw new RollbackException(
            "The value logs",
            "synced writes up to " + synced,
            "that they are cut or altered after " + position,
            Recovery.REMEDY);
      }
      batch.forEach(record -> kept.add(record.key(), record.pointer(), record.value() == null));
      logs.add(scanner.log()).setLength(position.offset());
    }
    return kept;
  }

  /** Hands over the whole batches after those. They are genuine, but may not be durable. */
  void forEachUnsynced(Consumer<List<Edit>> sink) {
    for (List<LogRecord> batch = next(); batch != null; batch = next()) {
      sink.accept(batch.stream().map(record -> new Edit(record.key(), record.value())).toList());
    }
    logs.closeReader(scanner.log());
  }

  /** Empty between two logs, and null at the end. */
  private @Nullable List<LogRecord> next() {
    List<LogRecord> batch = new ArrayList<>();
    for (LogRecord record = scanner.next(); record != null; record = scanner.next()) {
      if (record.endsLog()) {
        logs.closeReader(scanner.log());
        scanner = new LogScanner(logs, ValueLog.derive(seed, position.log() + 1), 0);
      } else {
        batch.add(record);
      }
      if (record.endsBatch()) {
        position = new LogPosition(scanner.log().id(), scanner.offset());
        return batch;
      }
    }
    return null;
  }
}
