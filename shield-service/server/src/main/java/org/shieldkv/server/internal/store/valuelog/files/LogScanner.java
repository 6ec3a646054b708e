package org.shieldkv.server.internal.store.valuelog.files;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads one log in order. For one thread. */
public final class LogScanner {
  private static final int WINDOW_BYTES = 256 << 10;

  private final ValueLogs logs;
  private final ValueLog log;
  private final int end;
  private ByteBuffer window = ByteBuffer.allocate(0);
  private int windowAt;
  private int offset;

  public LogScanner(ValueLogs logs, ValueLog log, int offset) {
    this(logs, log, offset, Integer.MAX_VALUE);
  }

  /** No record may reach past {@code end}. */
  public LogScanner(ValueLogs logs, ValueLog log, int offset, int end) {
    this.end = end;
    this.logs = logs;
    this.log = log;
    this.offset = offset;
    this.windowAt = offset;
  }

  public ValueLog log() {
    return log;
  }

  /** Where the next record starts. */
  public int offset() {
    return offset;
  }

  /** Null if no authentic record starts here. Only the caller knows whether one should. */
  public @Nullable LogRecord next() {
    if (!covers(LogRecord.LENGTH_BYTES)) {
      return null;
    }
    int size = window.getInt(offset - windowAt);
    if (size < LogRecord.OVERHEAD_BYTES
        || size > Math.min(LogAppender.MAX_BATCH_BYTES, end - offset)
        || !covers(size)) {
      return null;
    }
    LogRecord record = LogRecord.open(log, offset, window, offset - windowAt, size);
    offset += record == null ? 0 : size;
    return record;
  }

  private boolean covers(int bytes) {
    if (offset - windowAt + bytes > window.limit()) {
      // A length is not authentic yet, so the file must be as long before memory is spent on it.
      if (bytes > WINDOW_BYTES && !read(offset + bytes - 1L, 1).hasRemaining()) {
        return false;
      }
      window = read(offset, Math.max(bytes, WINDOW_BYTES));
      windowAt = offset;
    }
    return offset - windowAt + bytes <= window.limit();
  }

  private ByteBuffer read(long position, int bytes) {
    ByteBuffer buffer = ByteBuffer.allocate(bytes);
    logs.fill(log, position, buffer);
    return buffer.flip();
  }
}
