package org.shieldkv.hbase.internal;

import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.io.FSDataInputStreamWrapper;
import org.apache.hadoop.hbase.io.Reference;
import org.apache.hadoop.hbase.io.hfile.BloomFilterMetrics;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.ReaderContext;
import org.apache.hadoop.hbase.io.hfile.ReaderContextBuilder;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.RegionCoprocessorHost;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.jspecify.annotations.Nullable;

/**
 * Has a store file, link or reference read as a table or an HFile by what it holds. A store file
 * asks its coprocessors for a reader before it makes one, and that is the only such hook which both
 * lines of HBase make public. So this stands between one file and the region's coprocessors.
 */
public final class ReaderChooser extends RegionCoprocessorHost {
  private HBaseVersionHooks hooks;
  private HStore store;
  private HStoreFile file;
  private volatile @Nullable TableFileReader table;

  /** It never runs; see {@link HBaseVersionHooks}. */
  @SuppressWarnings("NullAway.Init")
  private ReaderChooser() {
    super(null, null, null);
  }

  public static HStoreFile open(StoreFileInfo info, HStore store, BloomFilterMetrics metrics)
      throws IOException {
    HBaseVersionHooks hooks = SupportedFeatures.hooks();
    ReaderChooser chooser = hooks.newChooser();
    chooser.hooks = hooks;
    chooser.store = store;
    chooser.file =
        new HStoreFile(
            info,
            store.getColumnFamilyDescriptor().getBloomFilterType(),
            store.getCacheConfig(),
            metrics);
    info.setRegionCoprocessorHost(chooser);
    chooser.file.initReader();
    return chooser.file;
  }

  /** Null leaves the file to HBase. */
  @Override
  public @Nullable StoreFileReader preStoreFileReaderOpen(
      FileSystem fs,
      Path path,
      FSDataInputStreamWrapper in,
      long size,
      CacheConfig cache,
      @Nullable Reference half)
      throws IOException {
    RegionCoprocessorHost coprocessors = store.getCoprocessorHost();
    StoreFileReader theirs =
        coprocessors == null
            ? null
            : coprocessors.preStoreFileReaderOpen(fs, path, in, size, cache, half);
    StoreFileInfo info = file.getFileInfo();
    if (theirs != null || MarkerHFile.tableBytes(hooks.hfileInfoOf(info).getTrailer()) == 0) {
      return theirs;
    }
    if (table != null && file.getReader() != null) {
      // HBase wants a reader for each streaming scan. A table's cursors stream by themselves.
      in.close();
      return table;
    }
    ReaderContext context =
        new ReaderContextBuilder()
            .withFileSystem(fs)
            .withFilePath(path)
            .withFileSize(size)
            .withInputStreamWrapper(in)
            .withPrimaryReplicaReader(store.isPrimaryReplicaStore())
            .build();
    try {
      table = TableFileReader.open(hooks, context, info, Tables.of(fs));
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
    return table;
  }

  @Override
  public StoreFileReader postStoreFileReaderOpen(
      FileSystem fs,
      Path path,
      FSDataInputStreamWrapper in,
      long size,
      CacheConfig cache,
      @Nullable Reference half,
      StoreFileReader reader)
      throws IOException {
    RegionCoprocessorHost coprocessors = store.getCoprocessorHost();
    return coprocessors == null
        ? reader
        : coprocessors.postStoreFileReaderOpen(fs, path, in, size, cache, half, reader);
  }
}
