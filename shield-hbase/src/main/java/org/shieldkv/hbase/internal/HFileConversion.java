package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.io.FSDataInputStreamWrapper;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.FixedFileTrailer;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.io.hfile.HFileInfo;
import org.apache.hadoop.hbase.io.hfile.ReaderContext;
import org.apache.hadoop.hbase.io.hfile.ReaderContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.CompressionTest;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.hadoop.internal.ContentStream;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.Rewriter;
import org.shieldkv.internal.text.Printable;

/** Writes a file of the region store as an HFile, with the same cells and metadata. */
public final class HFileConversion {
  private static final int TRAILER_BYTES = 4096;
  private static final byte[] TRAILER_MAGIC = Bytes.toBytes("TRABLK\"$");

  private HFileConversion() {}

  /**
   * Its content tells, since a converted file keeps its name, and a bulk load gives a file another.
   */
  public static boolean isNeeded(Mount mount, Path file) throws IOException {
    if (!FileNames.isWriteOnce(file) && !FileNames.isTable(file)) {
      return false;
    }
    try (FSDataInputStream in = open(mount, file)) {
      long length = in.skip(Long.MAX_VALUE);
      if (length < TRAILER_BYTES) {
        return false;
      }
      byte[] magic = new byte[TRAILER_MAGIC.length];
      in.readFully(length - TRAILER_BYTES, magic);
      return Arrays.equals(magic, TRAILER_MAGIC)
          && MarkerHFile.tableBytes(FixedFileTrailer.readFromStream(in, length)) > 0;
    }
  }

  /** {@code family} chooses the compression, the size of blocks, and whether rows get a filter. */
  public static void convert(
      Mount mount, FileStatus source, ColumnFamilyDescriptor family, FileSystem to, Path copy)
      throws IOException {
    Configuration configuration = new Configuration(mount.configuration());
    configuration.setInt(HFile.FORMAT_VERSION_KEY, HFile.MAX_FORMAT_VERSION);
    // The copy has the mode and the storage policy that decryption gives any other.
    configuration.setBoolean(HConstants.ENABLE_DATA_FILE_UMASK, false);
    try (FSDataInputStream in = open(mount, source.getPath());
        HFile.Reader marker = readMarker(mount, source.getPath(), in, configuration)) {
      StoreFileInfo info = new StoreFileInfo(configuration, mount.storage(), source, null, null);
      OpenTable table = OpenTable.open(Tables.of(mount), info, marker);
      try (TableCursors cursors = table.cursors();
          TableScanner cells = new TableScanner(marker, cursors, table.codec(), false, true)) {
        StoreFileWriter writer =
            newWriter(
                configuration, creatingLike(source, to), copy, family, marker, table.marker());
        try {
          if (copyCells(cells, marker.getHFileInfo(), writer) != table.marker().cells()) {
            throw new ShieldException(
                Reason.DAMAGED,
                Printable.of(source.getPath()) + " has another number of cells than it states");
          }
        } finally {
          writer.close();
        }
      }
    } catch (ShieldException e) {
      throw e;
    } catch (RuntimeException e) {
      // HBase's message may show a row.
      throw new IOException("An HFile cannot hold one of its cells: " + e.getClass().getName(), e);
    }
  }

  private static long copyCells(TableScanner cells, HFileInfo marker, StoreFileWriter writer)
      throws IOException {
    long count = 0;
    for (boolean more = cells.seekTo(); more; more = cells.next()) {
      writer.append(cells.getCell());
      count++;
    }
    writer.appendTrackedTimestampsToMetadata();
    for (byte[] name :
        List.of(
            HStoreFile.MAX_SEQ_ID_KEY,
            HStoreFile.MAJOR_COMPACTION_KEY,
            HStoreFile.COMPACTION_EVENT_KEY)) {
      writer.appendFileInfo(name, marker.get(name));
    }
    return count;
  }

  private static FSDataInputStream open(Mount mount, Path file) throws IOException {
    return new FSDataInputStream(
        ContentStream.open(mount, file, mount.settings().readsPlaintext()));
  }

  private static HFile.Reader readMarker(
      Mount mount, Path file, FSDataInputStream in, Configuration configuration)
      throws IOException {
    ReaderContext context =
        new ReaderContextBuilder()
            .withFileSystem(mount.storage())
            .withFilePath(file)
            .withFileSize(in.skip(Long.MAX_VALUE))
            .withInputStreamWrapper(new FSDataInputStreamWrapper(in))
            .build();
    HFileInfo info = new HFileInfo(context, configuration);
    HFile.Reader marker = HFile.createReader(context, info, CacheConfig.DISABLED, configuration);
    info.initMetaAndIndex(marker);
    return marker;
  }

  /** With the marker's time, two copies of one file come out with the size that a snapshot has. */
  private static StoreFileWriter newWriter(
      Configuration configuration,
      FileSystem to,
      Path copy,
      ColumnFamilyDescriptor family,
      HFile.Reader marker,
      MarkerHFile fields)
      throws IOException {
    return new StoreFileWriter.Builder(configuration, CacheConfig.DISABLED, to)
        .withFilePath(copy)
        .withBloomType(
            family.getBloomFilterType() == BloomType.NONE ? BloomType.NONE : BloomType.ROW)
        .withMaxKeyCount(fields.cells())
        .withFileContext(
            new HFileContextBuilder()
                .withIncludesMvcc(true)
                .withIncludesTags(marker.getFileContext().isIncludesTags())
                .withCompression(available(family.getCompressionType()))
                .withBlockSize(family.getBlocksize())
                .withHBaseCheckSum(true)
                .withCreateTime(marker.getFileContext().getFileCreateTime())
                .withColumnFamily(CellUtil.cloneFamily(fields.middleKey()))
                .build())
        .build();
  }

  /**
   * Every HBase reads GZ. Other codecs may be missing here, and those for ZSTD differ in format.
   */
  private static Compression.Algorithm available(Compression.Algorithm wanted) {
    if (wanted == Compression.Algorithm.ZSTD) {
      return Compression.Algorithm.GZ;
    }
    try {
      CompressionTest.testCompression(wanted);
      return wanted;
    } catch (IOException e) {
      return Compression.Algorithm.GZ;
    }
  }

  /** HBase's writer creates its file itself, and would not give it the source's redundancy. */
  private static FileSystem creatingLike(FileStatus source, FileSystem to) {
    return new FilterFileSystem(to) {
      @Override
      public FSDataOutputStream create(
          Path file,
          FsPermission permission,
          boolean overwrite,
          int bufferBytes,
          short replication,
          long blockBytes,
          @Nullable Progressable progress)
          throws IOException {
        return Rewriter.createLike(to, source, file);
      }
    };
  }
}
