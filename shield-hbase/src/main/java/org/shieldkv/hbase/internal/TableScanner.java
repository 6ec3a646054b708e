package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.regionserver.StoreFileScanner;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.shieldkv.hadoop.internal.CheckedExceptions;
import org.shieldkv.rocksdb.internal.NativeTables;
import org.shieldkv.rocksdb.internal.NativeTables.Start;

/**
 * A table's cells, as far as {@link StoreFileScanner} uses an HFile's scanner: a seek lands on the
 * first cell at or after its key, and not before it. For one thread.
 */
final class TableScanner implements HFileScanner {
  /** A batch is this small after a seek, and doubles while the reader goes straight on. */
  private static final int FIRST_BATCH_BYTES = 2 << 10;

  private static final int MAX_BATCH_BYTES = 64 << 10;
  private static final int STREAM_READAHEAD_BYTES = 512 << 10;

  /** As much as an HFile's block. A trip to HDFS costs more than the bytes that it brings. */
  private static final int SCAN_READAHEAD_BYTES = 64 << 10;

  private static final byte[] NO_KEY = {};

  /** The results of a seek. The first says that the scanner is on the cell that is wanted. */
  private static final int FOUND = HConstants.INDEX_KEY_MAGIC;

  private static final int PAST_END = 1;

  private final HFile.Reader marker;
  private final TableCursors cursors;
  private final CellCodec codec;
  private TableCursors.ReadMode mode;

  /** Held only while there may be more after the batch. */
  private NativeTables.@Nullable Cursor cursor;

  private boolean sought;
  private boolean closed;
  private boolean failed;

  private List<KeyValue> batch = List.of();
  private int index;
  private int batchBytes;
  private int unreportedBytes;
  private @Nullable Cell batchEnd;

  TableScanner(
      HFile.Reader marker,
      TableCursors cursors,
      CellCodec codec,
      boolean cachesBlocks,
      boolean streams) {
    this.marker = marker;
    this.cursors = cursors;
    this.codec = codec;
    this.mode =
        new TableCursors.ReadMode(cachesBlocks, false, streams ? STREAM_READAHEAD_BYTES : 0);
  }

  /** Before the first seek. For a get, each seek then finds only its own row. */
  void prepareFor(Scan scan) {
    if (!sought && !scan.isReversed()) {
      int readahead = scan.isGetScan() ? 0 : Math.max(mode.readaheadBytes(), SCAN_READAHEAD_BYTES);
      mode = new TableCursors.ReadMode(mode.cachesBlocks(), scan.isGetScan(), readahead);
    }
  }

  @Override
  public int seekTo(Cell key) throws IOException {
    return fetch(Start.AT_OR_AFTER_KEY, codec.key(key), FIRST_BATCH_BYTES) ? FOUND : PAST_END;
  }

  @Override
  public int reseekTo(Cell key) throws IOException {
    if (!isSeeked() || isBefore(batch.get(batch.size() - 1), key)) {
      return seekTo(key);
    }
    while (isBefore(batch.get(index), key)) {
      index++;
    }
    return FOUND;
  }

  @Override
  public boolean seekTo() throws IOException {
    return fetch(Start.AT_OR_AFTER_KEY, NO_KEY, FIRST_BATCH_BYTES);
  }

  @Override
  public boolean seekBefore(Cell key) throws IOException {
    return fetch(Start.BEFORE_KEY, codec.key(key), 1);
  }

  boolean seekToLast() throws IOException {
    return fetch(Start.BEFORE_KEY, NO_KEY, 1);
  }

  @Override
  public boolean next() throws IOException {
    if (failed) {
      throw new IOException(this + " has failed, and must seek again");
    }
    if (index + 1 < batch.size()) {
      index++;
      return true;
    }
    int bytes = Math.min(MAX_BATCH_BYTES, Math.max(FIRST_BATCH_BYTES, 2 * batchBytes));
    return isSeeked() && fetch(Start.AFTER_LAST_BATCH, NO_KEY, bytes);
  }

  @Override
  public boolean isSeeked() {
    return !batch.isEmpty();
  }

  @Override
  public @Nullable Cell getCell() {
    return isSeeked() ? batch.get(index) : null;
  }

  @Override
  public @Nullable Cell getKey() {
    return getCell();
  }

  @Override
  public ByteBuffer getValue() {
    return ByteBuffer.wrap(CellUtil.cloneValue(batch.get(index)));
  }

  @Override
  @Deprecated
  public String getKeyString() {
    return batch.get(index).getKeyString();
  }

  @Override
  @Deprecated
  public String getValueString() {
    return Bytes.toString(CellUtil.cloneValue(batch.get(index)));
  }

  /**
   * Up to this key, stepping is cheaper than seeking. But HBase would step over a family's delete
   * as if it were an old version of the column without a name, and so bring deleted cells back.
   */
  @Override
  public @Nullable Cell getNextIndexedKey() {
    Cell cell = getCell();
    return cell == null
            || PrivateCellUtil.isDeleteFamily(cell)
            || PrivateCellUtil.isDeleteFamilyVersion(cell)
        ? null
        : batchEnd;
  }

  @Override
  public HFile.Reader getReader() {
    return marker;
  }

  /** Only the 2.6 line calls it. */
  @Override
  public void recordBlockSize(IntConsumer quota) {
    if (unreportedBytes > 0) {
      quota.accept(unreportedBytes);
      unreportedBytes = 0;
    }
  }

  /** Cells are copies on the heap, so nothing is held for them. */
  @Override
  public void shipped() {}

  @Override
  public void close() {
    closed = true;
    release();
  }

  @Override
  public String toString() {
    return "TableScanner[" + marker.getPath() + "]";
  }

  private boolean fetch(Start start, byte[] key, int enoughBytes) throws IOException {
    if (closed) {
      throw new IOException(this + " is closed");
    }
    sought = true;
    batch = List.of();
    batchEnd = null;
    if (start == Start.AFTER_LAST_BATCH && cursor == null) {
      return false;
    }
    failed = true;
    byte[] entries = CheckedExceptions.call(() -> cursor().read(start, key, enoughBytes));
    batch = codec.read(entries);
    failed = false;
    if (mode.oneRow() && entries.length < enoughBytes) {
      release();
    }
    index = 0;
    batchBytes = enoughBytes;
    unreportedBytes += entries.length;
    if (isSeeked() && isBefore(batch.get(0), batch.get(batch.size() - 1))) {
      batchEnd = batch.get(batch.size() - 1);
    }
    return isSeeked();
  }

  private NativeTables.Cursor cursor() {
    if (cursor == null) {
      cursor = cursors.take(mode);
    }
    return cursor;
  }

  private void release() {
    if (cursor != null && failed) {
      cursor.close();
    } else if (cursor != null) {
      cursors.giveBack(cursor, mode);
    }
    cursor = null;
  }

  private boolean isBefore(Cell cell, Cell key) {
    return PrivateCellUtil.compareKeyIgnoresMvcc(marker.getComparator(), cell, key) < 0;
  }
}
