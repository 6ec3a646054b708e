package org.shieldkv.hbase;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** Cells that no ordinary call makes, and that a client can send all the same. */
final class OddCells {
  /** Makes the cell for a family. */
  interface Odd extends Function<byte[], KeyValue> {}

  private static final byte[] NONE = {};

  private OddCells() {}

  /** Those that a stock family gives back. Rows 0 to 6 have one of each type. */
  static List<Odd> readable() {
    List<Odd> cells = new ArrayList<>();
    int row = 0;
    for (KeyValue.Type type : KeyValue.Type.values()) {
      byte[] key = Rows.key(row++);
      cells.add(family -> new KeyValue(key, family, Rows.COLUMN, 5, type, key));
      cells.add(family -> new KeyValue(key, family, NONE, 0, type, NONE));
    }
    cells.add(family -> new KeyValue(Rows.key(7), family, Rows.COLUMN));
    cells.add(family -> new KeyValue(Rows.key(8), family, NONE, Long.MAX_VALUE - 1, NONE));
    cells.add(family -> new KeyValue(Rows.key(9), family, new byte[300_000], 1, NONE));
    cells.add(family -> new KeyValue(Rows.key(10), family, NONE, 1, new byte[3 << 20]));
    for (byte filler : new byte[] {0, -1}) {
      byte[] longest = new byte[Short.MAX_VALUE];
      Arrays.fill(longest, filler);
      // A client appends to a row when it looks for its region, so the very longest is not found.
      byte[] key = Bytes.head(longest, Short.MAX_VALUE - 100);
      cells.add(family -> new KeyValue(key, family, longest, 1, longest));
    }
    return cells;
  }

  /** Those that a stock family stores, and that neither it nor a client can decode. */
  static List<Odd> unreadable(byte[] row) {
    return List.of(
        family -> new KeyValue(row, family, Rows.COLUMN, -1, row),
        family -> new KeyValue(row, family, Rows.COLUMN, Long.MIN_VALUE + 1, row),
        family -> {
          KeyValue cell = new KeyValue(row, family, row, 1, row);
          cell.getBuffer()[cell.getValueOffset() - 1] = 77;
          return cell;
        },
        family -> new KeyValue(row, family, NONE, 1, KeyValue.Type.Put, row, new byte[] {9, 9, 9}),
        family -> {
          byte[] tag = Bytes.add(Bytes.toBytes((short) 39_998), new byte[39_998]);
          return new KeyValue(row, family, NONE, 2, KeyValue.Type.Put, row, tag);
        });
  }

  /** Only a batch sends cells as they are. */
  static void put(Table table, Odd odd) throws IOException {
    Put put = new Put(CellUtil.cloneRow(odd.apply(Cluster.STOCK)));
    table.put(List.of(put.add(odd.apply(Cluster.STOCK)).add(odd.apply(Cluster.ROCKS))));
  }

  /** What scans of several kinds, and a get of each row, find in the family. */
  @SuppressWarnings("deprecation") // Cell.Type lacks some of the types.
  static List<String> answers(Table table, byte[] family) throws IOException {
    List<Consumer<Scan>> kinds =
        new ArrayList<>(
            List.of(
                scan -> {},
                scan -> scan.setRaw(true).readAllVersions(),
                scan -> scan.setReversed(true).readAllVersions(),
                scan -> scan.addColumn(family, Rows.COLUMN),
                scan -> scan.setColumnFamilyTimeRange(family, 1, 6)));
    for (Odd odd : readable()) {
      byte[] row = CellUtil.cloneRow(odd.apply(family));
      kinds.add(scan -> scan.withStartRow(row).withStopRow(row, true));
    }
    List<String> answers = new ArrayList<>();
    for (int kind = 0; kind < kinds.size(); kind++) {
      Scan scan = new Scan().addFamily(family);
      kinds.get(kind).accept(scan);
      try (ResultScanner rows = table.getScanner(scan)) {
        for (Result row = rows.next(); row != null; row = rows.next()) {
          for (Cell cell : row.rawCells()) {
            answers.add(
                "%s: %s/%s/%s/%s/%s"
                    .formatted(
                        kind,
                        Arrays.hashCode(row.getRow()),
                        Arrays.hashCode(CellUtil.cloneQualifier(cell)),
                        cell.getTimestamp(),
                        cell.getTypeByte(),
                        Arrays.hashCode(CellUtil.cloneValue(cell))));
          }
        }
      }
    }
    return answers;
  }
}
