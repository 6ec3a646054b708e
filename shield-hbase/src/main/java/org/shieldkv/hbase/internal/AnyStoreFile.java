package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Objects;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.io.HFileLink;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.ReaderContext;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.jspecify.annotations.Nullable;

/** A store file, link or reference, which is read as a table or an HFile by what it holds. */
public final class AnyStoreFile extends StoreFileInfo {
  private final FileSystem fs;
  private volatile @Nullable TableFileReader owner;

  public AnyStoreFile(StoreFileInfo stock, HStore store) throws IOException {
    super(
        stock.getConf(),
        store.getFileSystem(),
        stock.getCreatedTimestamp(),
        stock.getPath(),
        stock.getSize(),
        stock.getReference(),
        linkOf(stock),
        store.isPrimaryReplicaStore());
    this.fs = store.getFileSystem();
  }

  @Override
  public StoreFileReader createReader(ReaderContext context, CacheConfig cache) throws IOException {
    if (Marker.tableBytes(getHFileInfo().getTrailer()) == 0) {
      return super.createReader(context, cache);
    }
    if (context.getReaderType() == ReaderContext.ReaderType.STREAM) {
      return new TableFileReader(context, this, Tables.of(fs), Objects.requireNonNull(owner));
    }
    TableFileReader reader = new TableFileReader(context, this, Tables.of(fs), null);
    owner = reader;
    return reader;
  }

  /** It has no getter, and a region replica's link does not follow from its path. */
  private static @Nullable HFileLink linkOf(StoreFileInfo stock) throws IOException {
    try {
      Field link = StoreFileInfo.class.getDeclaredField("link");
      link.setAccessible(true);
      return (HFileLink) link.get(stock);
    } catch (ReflectiveOperationException e) {
      throw new DoNotRetryIOException("The region store does not know this build of HBase", e);
    }
  }
}
