package org.shieldkv.hbase.internal;

import org.jspecify.annotations.Nullable;
import org.shieldkv.rocksdb.internal.NativeTables;

/**
 * The cursors of one open table. A get asks every file of its store, and making a cursor costs far
 * more than asking the Bloom filter, so one cursor for gets is kept. Thread-safe.
 */
final class TableCursors implements AutoCloseable {
  /** With {@code oneRow}, each seek finds only its own row, and asks the Bloom filter. */
  record ReadMode(boolean cachesBlocks, boolean oneRow, int readaheadBytes) {
    private static final ReadMode GET = new ReadMode(true, true, 0);
  }

  private final NativeTables.Reader table;
  private NativeTables.@Nullable Cursor spare;
  private boolean closed;

  /** Takes over {@code table}. */
  TableCursors(NativeTables.Reader table) {
    this.table = table;
  }

  /** It may rest anywhere, so seek first. */
  synchronized NativeTables.Cursor take(ReadMode mode) {
    NativeTables.Cursor kept = spare;
    if (kept != null && mode.equals(ReadMode.GET)) {
      spare = null;
      return kept;
    }
    return table.cursor(mode.cachesBlocks(), mode.oneRow(), mode.readaheadBytes());
  }

  /** Not for a cursor that has failed. */
  void giveBack(NativeTables.Cursor cursor, ReadMode mode) {
    synchronized (this) {
      if (spare == null && !closed && mode.equals(ReadMode.GET)) {
        spare = cursor;
        return;
      }
    }
    cursor.close();
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (spare != null) {
      spare.close();
      spare = null;
    }
    table.close();
  }
}
