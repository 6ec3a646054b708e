package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.io.hfile.ReaderContext;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.apache.hadoop.hbase.regionserver.StoreFileScanner;

/** Answers HBase's questions about a store file from its table, in place of its marker. */
final class TableFileReader extends StoreFileReader {
  private HBaseVersionHooks hooks;
  private StoreFileInfo info;
  private OpenTable table;

  /** It never runs; see {@link HBaseVersionHooks}. */
  @SuppressWarnings("NullAway.Init")
  private TableFileReader() throws IOException {
    super(null, null, null, null, null);
  }

  /** After a failure, the stream of {@code context} is the caller's to close. */
  static TableFileReader open(
      HBaseVersionHooks hooks, ReaderContext context, StoreFileInfo info, Tables tables)
      throws IOException {
    TableFileReader file = hooks.newReader(context, info);
    file.hooks = hooks;
    file.info = info;
    hooks.hfileInfoOf(info).initMetaAndIndex(file.getHFileReader());
    file.table = OpenTable.open(tables, info, file.getHFileReader());
    return file;
  }

  @Override
  public StoreFileScanner getStoreFileScanner(
      boolean cachesBlocks,
      boolean pread,
      boolean compacts,
      long readPoint,
      long order,
      boolean hasNoNullColumn) {
    TableScanner cells = scanner(cachesBlocks, pread);
    return hooks.newScanner(this, cells, compacts, readPoint, order, hasNoNullColumn).over(cells);
  }

  @Override
  @Deprecated
  public HFileScanner getScanner(boolean cachesBlocks, boolean pread, boolean compacts) {
    return scanner(cachesBlocks, pread);
  }

  @Override
  public Optional<Cell> getFirstKey() {
    return table.firstKey();
  }

  @Override
  public Optional<Cell> getLastKey() {
    return table.lastKey();
  }

  @Override
  public Optional<byte[]> getLastRowKey() {
    return getLastKey().map(CellUtil::cloneRow);
  }

  @Override
  public Optional<Cell> midKey() {
    return info.isReference() ? Optional.empty() : Optional.of(table.marker().middleKey());
  }

  @Override
  public long getEntries() {
    return table.marker().cells() / (info.isReference() ? 2 : 1);
  }

  @Override
  public long getFilterEntries() {
    return getEntries();
  }

  @Override
  public long getTotalUncompressedBytes() {
    return table.marker().rawBytes();
  }

  @Override
  public void close(boolean evicts) throws IOException {
    table.cursors().close();
    super.close(evicts);
  }

  private TableScanner scanner(boolean cachesBlocks, boolean pread) {
    return new TableScanner(getHFileReader(), table.cursors(), table.codec(), cachesBlocks, !pread);
  }
}
