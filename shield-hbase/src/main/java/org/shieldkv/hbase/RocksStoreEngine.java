package org.shieldkv.hbase;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.shieldkv.hbase.internal.SupportedFeatures;
import org.shieldkv.hbase.internal.TableCompactor;
import org.shieldkv.hbase.internal.TableFlusher;
import org.shieldkv.hbase.internal.Tables;

/**
 * Keeps a family's cells in encrypted RocksDB tables. Name it in the family's {@code
 * hbase.hstore.engine.class}. HFiles that the family has, or gets by bulk load, are read as they
 * are until a compaction converts them.
 */
public final class RocksStoreEngine extends HFileStoreEngine {
  /** For HBase. */
  public RocksStoreEngine() {}

  @Override
  protected void createComponents(
      Configuration configuration, HStore store, CellComparator comparator) throws IOException {
    super.createComponents(configuration, store, comparator);
    SupportedFeatures.require(
        store.getTableName(), store.getColumnFamilyDescriptor(), configuration);
    // What keeps it from writing tables must show now, and not at the first flush.
    Tables.of(store.getFileSystem());
  }

  @Override
  protected void createStoreFlusher(Configuration configuration, HStore store) {
    storeFlusher = new TableFlusher(configuration, store);
  }

  @Override
  protected void createCompactor(Configuration configuration, HStore store) {
    compactor = new TableCompactor(configuration, store);
  }
}
