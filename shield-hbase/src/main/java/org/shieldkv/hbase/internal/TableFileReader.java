package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.io.hfile.ReaderContext;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.apache.hadoop.hbase.regionserver.StoreFileScanner;
import org.jspecify.annotations.Nullable;

/** Answers HBase's questions about a store file from its table, in place of its marker. */
final class TableFileReader extends StoreFileReader {
  private final StoreFileInfo info;
  private final Tables tables;

  /** Null in the reader that owns the table. HBase makes another for each streaming scan. */
  private final @Nullable TableFileReader owner;

  private volatile @Nullable OpenTable table;

  TableFileReader(
      ReaderContext context, StoreFileInfo info, Tables tables, @Nullable TableFileReader owner)
      throws IOException {
    // HBase's cache and prefetching have no use for a marker.
    super(context, info.getHFileInfo(), CacheConfig.DISABLED, info, info.getConf());
    this.info = info;
    this.tables = tables;
    this.owner = owner;
  }

  /** This is the first call after the marker has been read. */
  @Override
  public synchronized Map<byte[], byte[]> loadFileInfo() throws IOException {
    if (owner == null && table == null) {
      table = OpenTable.open(tables, info, reader);
    }
    return super.loadFileInfo();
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
    // The last flag has it go backwards by seeks alone.
    return new StoreFileScanner(
        this, cells, !compacts, reader.hasMVCCInfo(), readPoint, order, hasNoNullColumn, true) {
      @Override
      public boolean shouldUseScanner(Scan scan, HStore store, long oldestUnexpired) {
        cells.prepareFor(scan);
        return super.shouldUseScanner(scan, store, oldestUnexpired);
      }
    };
  }

  @Override
  @Deprecated
  public HFileScanner getScanner(boolean cachesBlocks, boolean pread, boolean compacts) {
    return scanner(cachesBlocks, pread);
  }

  @Override
  public Optional<Cell> getFirstKey() {
    return table().firstKey();
  }

  @Override
  public Optional<Cell> getLastKey() {
    return table().lastKey();
  }

  @Override
  public Optional<byte[]> getLastRowKey() {
    return getLastKey().map(CellUtil::cloneRow);
  }

  @Override
  public Optional<Cell> midKey() {
    return info.isReference() ? Optional.empty() : Optional.of(table().marker().middleKey());
  }

  @Override
  public long getEntries() {
    return table().marker().cells() / (info.isReference() ? 2 : 1);
  }

  @Override
  public long getFilterEntries() {
    return getEntries();
  }

  @Override
  public long getTotalUncompressedBytes() {
    return table().marker().rawBytes();
  }

  @Override
  public synchronized void close(boolean evicts) throws IOException {
    OpenTable owned = table;
    if (owned != null) {
      owned.cursors().close();
    }
    super.close(evicts);
  }

  private TableScanner scanner(boolean cachesBlocks, boolean pread) {
    return new TableScanner(reader, table().cursors(), table().codec(), cachesBlocks, !pread);
  }

  private OpenTable table() {
    return owner == null
        ? Objects.requireNonNull(table, "The store file is not open")
        : owner.table();
  }
}
