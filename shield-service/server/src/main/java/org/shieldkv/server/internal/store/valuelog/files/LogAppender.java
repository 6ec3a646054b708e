package org.shieldkv.server.internal.store.valuelog.files;

import com.google.common.io.Closer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/**
 * Writes the logs of one epoch, under a seed that no other writer has. For one thread at a time,
 * except that another may run a {@link Sync}. After a failure it must only be closed.
 */
public final class LogAppender implements Closeable {
  public static final int MAX_BATCH_BYTES = 256 << 20;

  private record Output(ValueLog log, RemoteStorage.Writer writer) implements Closeable {
    @Override
    public void close() throws IOException {
      log.closeWriter(writer);
    }
  }

  /** Makes all up to {@link #end} durable. They are run one at a time, in order. */
  public final class Sync {
    private final List<Output> outputs = List.copyOf(unsynced);
    private final LogPosition end = LogAppender.this.end();

    private Sync() {}

    public LogPosition end() {
      return end;
    }

    public void run() throws IOException {
      for (Output each : outputs) {
        each.writer().sync();
      }
      for (Output ended : outputs.subList(0, outputs.size() - 1)) {
        unsynced.remove(ended);
        ended.close();
      }
    }
  }

  private final LogFolder folder;
  private final ValueLogs logs;
  private final int logBytes;
  private final byte[] seed = Entropy.bytes(Aead.KEY_BYTES);

  /** The last is that of {@link #log}. */
  private final Deque<Output> unsynced = new ConcurrentLinkedDeque<>();

  private ValueLog log;

  /** A log ends with the first batch that takes it past {@code logBytes}. */
  public LogAppender(LogFolder folder, ValueLogs logs, int epoch, int logBytes) throws IOException {
    this.folder = folder;
    this.logs = logs;
    this.logBytes = logBytes;
    log = start(ValueFileKind.firstIdOf(epoch));
  }

  public static long sizeOf(List<Edit> edits) {
    long bytes = 0;
    for (Edit edit : edits) {
      bytes += LogRecord.sizeOf(edit);
    }
    return bytes;
  }

  public byte[] seed() {
    return seed;
  }

  public LogPosition end() {
    return new LogPosition(log.id(), log.length());
  }

  /** Appends one batch, of which recovery finds all or nothing. */
  public List<ValuePointer> append(List<Edit> edits) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate((int) sizeOf(edits));
    List<ValuePointer> pointers = new ArrayList<>(edits.size());
    for (Edit edit : edits) {
      boolean last = pointers.size() == edits.size() - 1;
      pointers.add(LogRecord.seal(log, log.length() + bytes.position(), edit, last, bytes));
    }
    write(bytes);
    log.setLength(log.length() + bytes.capacity());
    if (log.length() >= logBytes) {
      roll();
    }
    return pointers;
  }

  /** Ends the log, unless it is empty, and starts the next. */
  public void roll() throws IOException {
    if (log.length() > 0) {
      ByteBuffer bytes = ByteBuffer.allocate(LogRecord.OVERHEAD_BYTES);
      LogRecord.seal(log, log.length(), new Edit(new byte[0], null), true, bytes);
      write(bytes);
      log = start(log.id() + 1);
    }
  }

  public Sync prepareSync() {
    return new Sync();
  }

  @Override
  public void close() throws IOException {
    try (Closer all = Closer.create()) {
      unsynced.forEach(all::register);
      unsynced.clear();
    }
  }

  private void write(ByteBuffer bytes) throws IOException {
    logs.noteWritten(bytes.capacity());
    RemoteStorage.Writer writer = unsynced.getLast().writer();
    writer.append(bytes.flip());
    writer.flush();
  }

  private ValueLog start(long id) throws IOException {
    ValueLog next = ValueLog.derive(seed, id);
    RemoteStorage.Writer writer = folder.create(next.name());
    unsynced.add(new Output(logs.add(next), writer));
    return unsynced.getLast().log();
  }
}
