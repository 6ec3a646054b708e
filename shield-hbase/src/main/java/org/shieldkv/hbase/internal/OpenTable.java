package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.io.Reference;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;

/**
 * The table of a store file, or for a reference its half. Thread-safe.
 *
 * @param firstKey empty, like {@code lastKey}, if that half has no cell
 */
record OpenTable(
    MarkerHFile marker,
    CellCodec codec,
    TableCursors cursors,
    Optional<Cell> firstKey,
    Optional<Cell> lastKey) {
  private static final byte[] UNBOUNDED = {};

  static OpenTable open(Tables tables, StoreFileInfo info, HFile.Reader hfile) throws IOException {
    MarkerHFile marker = MarkerHFile.parse(info.getPath(), hfile.getHFileInfo());
    CellCodec codec =
        new CellCodec(CellUtil.cloneFamily(marker.middleKey()), hfile.getComparator());
    Reference half = info.getReference();
    byte[] split =
        half == null ? UNBOUNDED : codec.key(new KeyValue.KeyOnlyKeyValue(half.getSplitKey()));
    TableCursors cursors =
        new TableCursors(
            tables.open(
                () -> info.getFileStatus().getPath(),
                MarkerHFile.tableBytes(hfile.getTrailer()),
                info.isTopReference() ? split : UNBOUNDED,
                info.isTopReference() ? UNBOUNDED : split));
    if (half == null) {
      return new OpenTable(marker, codec, cursors, hfile.getFirstKey(), hfile.getLastKey());
    }
    try (TableScanner scanner = new TableScanner(hfile, cursors, codec, true, false)) {
      scanner.seekTo();
      Optional<Cell> first = keyAt(scanner);
      scanner.seekToLast();
      return new OpenTable(marker, codec, cursors, first, keyAt(scanner));
    } catch (IOException | RuntimeException e) {
      cursors.close();
      throw e;
    }
  }

  private static Optional<Cell> keyAt(TableScanner scanner) {
    return Optional.ofNullable(scanner.getKey()).map(KeyValueUtil::toNewKeyCell);
  }
}
