package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.regionserver.AbstractMultiFileWriter;
import org.apache.hadoop.hbase.regionserver.CreateStoreFileWriterParams;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.jspecify.annotations.Nullable;
import org.shieldkv.hadoop.internal.CheckedExceptions;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.rocksdb.internal.NativeTables;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the one file of a flush or a compaction, for one thread. */
final class TableFileWriter extends AbstractMultiFileWriter {
  private static final int BATCH_BYTES = 256 << 10;
  private static final Logger LOG = LoggerFactory.getLogger(TableFileWriter.class);

  private final HStore store;
  private final CreateStoreFileWriterParams params;
  private final byte[] family;
  private final CellCodec codec;
  private final CellSummary summary = new CellSummary();
  private final Path path;
  private ByteBuffer batch = ByteBuffer.allocate(BATCH_BYTES);
  private int twins;

  /** Null until there is a batch to write. */
  private NativeTables.@Nullable Writer table;

  TableFileWriter(HStore store, CreateStoreFileWriterParams params) {
    this.store = store;
    this.params = params;
    this.family = store.getColumnFamilyDescriptor().getName();
    this.codec = new CellCodec(family, store.getComparator());
    Path folder =
        store.getStoreEngine().requireWritingToTmpDirFirst()
            ? new Path(store.getRegionFileSystem().getTempDir(), store.getColumnFamilyName())
            : store.getRegionFileSystem().getStoreDir(store.getColumnFamilyName());
    this.path = new Path(folder, FileNames.newTable());
  }

  @Override
  public void append(Cell cell) throws IOException {
    if (!CellUtil.matchingFamily(cell, family)) {
      throw new ForeignCellException();
    }
    byte[] key = codec.key(cell);
    twins = Arrays.equals(key, summary.lastKey) ? twins + 1 : 0;
    int bytes = CellCodec.maxEntryBytes(key, cell);
    if (bytes > batch.remaining()) {
      drain();
      batch = bytes > batch.capacity() ? ByteBuffer.allocate(bytes) : batch;
    }
    CellCodec.write(key, twins, cell, batch);
    summary.add(key, cell);
  }

  /** After a failure nothing is left. */
  @Override
  public List<Path> commitWriters(
      long maxSequenceId, boolean major, Collection<HStoreFile> compacted) throws IOException {
    if (summary.cells == 0) {
      // RocksDB has no empty table, and HBase needs a file to remember the sequence id.
      StoreFileWriter empty =
          store.getStoreEngine().createWriter(params.compression(Compression.Algorithm.NONE));
      try {
        empty.appendMetadata(maxSequenceId, major, compacted);
      } finally {
        empty.close();
      }
      return empty.getPaths();
    }
    try (NativeTables.Writer writer = drain()) {
      MarkerHFile.Origin origin =
          new MarkerHFile.Origin(maxSequenceId, major, replacedNames(compacted));
      CheckedExceptions.run(
          () -> writer.finish(MarkerHFile.write(store, writer.endTable(), summary, origin)));
    } catch (IOException | RuntimeException e) {
      abortWriters();
      throw e;
    }
    return List.of(path);
  }

  /** It removes the file itself. */
  @Override
  public List<Path> abortWriters() {
    if (table != null) {
      table.close();
      try {
        store.getFileSystem().delete(path, false);
      } catch (IOException e) {
        LOG.warn("The unfinished {} stays until HBase clears its folder", path, e);
      }
    }
    return List.of();
  }

  @Override
  protected Collection<StoreFileWriter> writers() {
    return List.of();
  }

  private NativeTables.Writer drain() throws IOException {
    NativeTables.Writer writer = table == null ? create() : table;
    CheckedExceptions.run(() -> writer.add(Arrays.copyOf(batch.array(), batch.position())));
    batch.clear();
    return writer;
  }

  private NativeTables.Writer create() throws IOException {
    FileSystem fs = store.getFileSystem();
    Configuration configuration = store.getReadOnlyConfiguration();
    ColumnFamilyDescriptor descriptor = store.getColumnFamilyDescriptor();
    if (!fs.mkdirs(path.getParent())) {
      throw new IOException("Cannot create " + path.getParent());
    }
    CommonFSUtils.setStoragePolicy(
        fs,
        path.getParent(),
        descriptor.getStoragePolicy() == null
            ? configuration.get(HStore.BLOCK_STORAGE_POLICY_KEY)
            : descriptor.getStoragePolicy());
    if (params.writerCreationTracker() != null) {
      params.writerCreationTracker().accept(path);
    }
    FsPermission permission =
        CommonFSUtils.getFilePermissions(fs, configuration, HConstants.DATA_FILE_UMASK_KEY);
    NativeTables.Writer writer =
        Tables.of(fs)
            .create(
                CommonFSUtils.create(fs, path, permission, true),
                path,
                SupportedFeatures.blockBytes(descriptor),
                SupportedFeatures.compression(params.compression()).orElseThrow());
    table = writer;
    return writer;
  }

  /** A region that opens after a crash drops these. It includes older ones that are still there. */
  private Set<String> replacedNames(Collection<HStoreFile> compacted) throws IOException {
    Set<String> names = new HashSet<>();
    for (HStoreFile file : compacted) {
      names.addAll(
          ProtobufUtil.toCompactedStoreFiles(
              file.getMetadataValue(HStoreFile.COMPACTION_EVENT_KEY)));
    }
    names.retainAll(
        store.getCompactedFiles().stream().map(file -> file.getPath().getName()).toList());
    compacted.forEach(file -> names.add(file.getPath().getName()));
    return names;
  }
}
