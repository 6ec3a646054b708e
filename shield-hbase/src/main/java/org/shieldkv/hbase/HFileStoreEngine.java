package org.shieldkv.hbase;

import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.regionserver.DefaultStoreEngine;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.jspecify.annotations.Nullable;
import org.shieldkv.hbase.internal.ReaderChooser;
import org.shieldkv.hbase.internal.SupportedFeatures;

/**
 * The way out of the region store: HBase's default engine, which also reads the files of {@link
 * RocksStoreEngine}. After a major compaction under it, a family has only HFiles.
 */
public sealed class HFileStoreEngine extends DefaultStoreEngine permits RocksStoreEngine {
  private @Nullable HStore store;

  /** For HBase. */
  public HFileStoreEngine() {}

  @Override
  protected void createComponents(
      Configuration configuration, HStore owner, CellComparator comparator) throws IOException {
    SupportedFeatures.requireHBase();
    store = owner;
    super.createComponents(configuration, owner, comparator);
  }

  @Override
  public final HStoreFile createStoreFileAndReader(StoreFileInfo file) throws IOException {
    return ReaderChooser.open(file, Objects.requireNonNull(store), getBloomFilterMetrics());
  }
}
