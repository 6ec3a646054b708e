package org.shieldkv.hbase.internal;

import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.StoreFileScanner;

/** HBase's scanner of a store file, which also tells the table what kind of read is coming. */
final class TableFileScanner extends StoreFileScanner {
  private TableScanner cells;

  /** It never runs; see {@link HBaseVersionHooks}. */
  @SuppressWarnings("NullAway.Init")
  private TableFileScanner() {
    super(null, null, false, false, 0, 0, false, false);
  }

  TableFileScanner over(TableScanner table) {
    cells = table;
    return this;
  }

  @Override
  public boolean shouldUseScanner(Scan scan, HStore store, long oldestUnexpired) {
    cells.prepareFor(scan);
    return super.shouldUseScanner(scan, store, oldestUnexpired);
  }
}
