package org.shieldkv.hbase.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ArrayBackedTag;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.io.hfile.FixedFileTrailer;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileContext;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.TimeRangeTracker;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.shieldkv.internal.text.Printable;

/**
 * The HFile that follows the table in a file of the region store. It has the boundary keys and the
 * metadata, so the master splits, links and archives the file like any other.
 *
 * @param rawBytes the size of all cells, uncompressed
 */
record MarkerHFile(long cells, long rawBytes, Cell middleKey) {
  private static final int VERSION = 1;
  private static final byte[] VERSION_KEY = Bytes.toBytes("SHIELD_TABLE_VERSION");
  private static final byte[] CELLS_KEY = Bytes.toBytes("SHIELD_TABLE_CELLS");
  private static final byte[] RAW_BYTES_KEY = Bytes.toBytes("SHIELD_TABLE_RAW_BYTES");
  private static final byte[] MIDDLE_KEY = Bytes.toBytes("SHIELD_TABLE_MIDDLE_KEY");

  /**
   * Replaces the magic of the one data block. A reader that does not know the table then fails, and
   * cannot answer from the boundary keys alone.
   */
  private static final byte[] NO_DATA_BLOCK = Bytes.toBytes("SHIELDRS");

  /** The flush or compaction that a file comes from. */
  record Origin(long maxSequenceId, boolean major, Set<String> compactedFiles) {}

  /** Zero for a stock HFile, which starts with its first block. */
  static long tableBytes(FixedFileTrailer trailer) {
    return Math.max(0, trailer.getFirstDataBlockOffset());
  }

  static MarkerHFile parse(Path file, Map<byte[], byte[]> info) throws IOException {
    int version = Bytes.toInt(field(file, info, VERSION_KEY));
    if (version != VERSION) {
      throw new DoNotRetryIOException(
          "%s has region store format %s, which a newer SHIELD wrote; upgrade SHIELD"
              .formatted(Printable.of(file), version));
    }
    return new MarkerHFile(
        Bytes.toLong(field(file, info, CELLS_KEY)),
        Bytes.toLong(field(file, info, RAW_BYTES_KEY)),
        new KeyValue.KeyOnlyKeyValue(field(file, info, MIDDLE_KEY)));
  }

  static byte[] write(HStore store, long tableBytes, CellSummary summary, Origin origin)
      throws IOException {
    byte[] family = store.getColumnFamilyDescriptor().getName();
    CellCodec codec = new CellCodec(family, store.getComparator());
    HFileContext context =
        new HFileContextBuilder()
            .withIncludesMvcc(true)
            .withIncludesTags(summary.hasTags)
            .withBlockSize(Integer.MAX_VALUE)
            .withHBaseCheckSum(true)
            .withCreateTime(EnvironmentEdgeManager.currentTime())
            .withColumnFamily(family)
            .withTableName(store.getTableName().getName())
            .withCellComparator(store.getComparator())
            .build();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (FSDataOutputStream out = new FSDataOutputStream(bytes, null, tableBytes);
        HFile.Writer writer =
            HFile.getWriterFactoryNoCache(store.getReadOnlyConfiguration())
                .withOutputStream(out)
                .withFileContext(context)
                .create()) {
      // A compaction into HFiles keeps tags and sequence ids only if the writer has seen some here.
      Cell first = boundary(codec.cell(summary.firstKey()), KeyValue.Type.Maximum);
      PrivateCellUtil.setSequenceId(first, summary.maxSequenceId);
      writer.append(
          summary.hasTags
              ? PrivateCellUtil.createCell(first, List.of(new ArrayBackedTag((byte) 0, "")))
              : first);
      writer.append(boundary(codec.cell(summary.lastKey), KeyValue.Type.Minimum));
      writer.appendFileInfo(HStoreFile.MAX_SEQ_ID_KEY, Bytes.toBytes(origin.maxSequenceId()));
      writer.appendFileInfo(HStoreFile.MAJOR_COMPACTION_KEY, Bytes.toBytes(origin.major()));
      writer.appendFileInfo(
          HStoreFile.COMPACTION_EVENT_KEY,
          ProtobufUtil.toCompactionEventTrackerBytes(origin.compactedFiles()));
      writer.appendFileInfo(HStoreFile.TIMERANGE_KEY, TimeRangeTracker.toByteArray(summary.times));
      writer.appendFileInfo(HStoreFile.EARLIEST_PUT_TS, Bytes.toBytes(summary.earliestPut));
      writer.appendFileInfo(HStoreFile.DELETE_FAMILY_COUNT, Bytes.toBytes(summary.familyDeletes));
      writer.appendFileInfo(VERSION_KEY, Bytes.toBytes(VERSION));
      writer.appendFileInfo(CELLS_KEY, Bytes.toBytes(summary.cells));
      writer.appendFileInfo(RAW_BYTES_KEY, Bytes.toBytes(summary.bytes));
      writer.appendFileInfo(MIDDLE_KEY, codec.cell(summary.middleKey()).getKey());
    }
    return ByteBuffer.wrap(bytes.toByteArray()).put(NO_DATA_BLOCK).array();
  }

  /** An HFile's writer prints its largest key, and fails if it does not know the key's type. */
  private static Cell boundary(KeyValue key, KeyValue.Type outermost) {
    if (Stream.of(KeyValue.Type.values())
        .noneMatch(type -> type.getCode() == CellCodec.typeOf(key))) {
      key.getBuffer()[key.getKeyOffset() + key.getKeyLength() - 1] = outermost.getCode();
    }
    return key;
  }

  private static byte[] field(Path file, Map<byte[], byte[]> info, byte[] name) throws IOException {
    byte[] value = info.get(name);
    if (value == null) {
      throw new DoNotRetryIOException(
          Printable.of(file) + " is neither an HFile nor a file of the region store");
    }
    return value;
  }
}
