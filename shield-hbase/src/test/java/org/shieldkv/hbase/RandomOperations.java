package org.shieldkv.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.ColumnPaginationFilter;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.filter.TimestampsFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** Does each write to both families of a table, and each read to one after the other. */
final class RandomOperations {
  private static final List<byte[]> FAMILIES = List.of(Cluster.STOCK, Cluster.ROCKS);
  private static final byte[] COUNTER = {'n'};
  private static final byte[] ALPHABET = {0, 1, 'a', -1};

  private final Random random;
  private long cellsCompared;
  private Query lastQuery;

  RandomOperations(long seed) {
    random = new Random(seed);
  }

  long cellsCompared() {
    return cellsCompared;
  }

  byte[] row() {
    return bytes(1 + random.nextInt(3));
  }

  void write(Table table, int count) throws IOException, InterruptedException {
    List<Row> batch = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      batch.add(mutation());
    }
    table.batch(batch, new Object[count]);
    for (int i = 0; i < count / 20; i++) {
      byte[] row = row();
      Increment increment = new Increment(row);
      FAMILIES.forEach(family -> increment.addColumn(family, COUNTER, 3));
      Result sums = table.increment(increment);
      assertThat(sums.getValue(Cluster.ROCKS, COUNTER))
          .isEqualTo(sums.getValue(Cluster.STOCK, COUNTER));

      byte[] column = column();
      List<Boolean> applied = new ArrayList<>();
      for (byte[] family : FAMILIES) {
        Put put = new Put(row).addColumn(family, column, 15, row);
        applied.add(
            table
                .checkAndMutate(
                    CheckAndMutate.newBuilder(row).ifNotExists(family, column).build(put))
                .isSuccess());
      }
      assertThat(applied.get(1)).isEqualTo(applied.get(0));
    }
  }

  void compare(Table table, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      long seed = random.nextLong();
      RandomOperations reader = new RandomOperations(seed);
      List<String> stock = reader.read(table, Cluster.STOCK, i == 0);
      List<String> rocks = new RandomOperations(seed).read(table, Cluster.ROCKS, i == 0);
      assertThat(rocks).as("%s", reader.lastQuery).isEqualTo(stock);
      cellsCompared += stock.size();
    }
  }

  private Row mutation() {
    byte[] column = column();
    long time = random.nextInt(30);
    int kind = random.nextInt(25);
    if (kind < 4) {
      Delete delete = new Delete(row());
      for (byte[] family : FAMILIES) {
        switch (kind) {
          case 0 -> delete.addColumn(family, column, time);
          case 1 -> delete.addColumns(family, column, time / 2);
          case 2 -> delete.addFamily(family, time / 3);
          default -> delete.addFamilyVersion(family, time);
        }
      }
      return delete;
    }
    Put put = new Put(row());
    byte[] value = bytes(random.nextInt(200) == 0 ? 20_000 : random.nextInt(200));
    FAMILIES.forEach(family -> put.addColumn(family, column, time, value));
    // These times are in 1970, so the one has expired and the other will not.
    return kind == 4 ? put.setTTL(1) : kind == 5 ? put.setTTL(Long.MAX_VALUE / 2) : put;
  }

  private List<String> read(Table table, byte[] family, boolean everything) throws IOException {
    List<Result> results = new ArrayList<>();
    if (!everything && random.nextBoolean()) {
      Get get = new Get(row()).addFamily(family).readVersions(1 + random.nextInt(4));
      for (int i = random.nextInt(4); i > 0; i--) {
        get.addColumn(family, column());
      }
      lastQuery = get;
      results.add(
          table.get(
              random.nextInt(3) == 0
                  ? get.setTimeRange(random.nextInt(10), 10 + random.nextInt(20))
                  : get));
    } else {
      Scan scan =
          everything ? new Scan().addFamily(family).setRaw(true).readAllVersions() : scan(family);
      lastQuery = scan;
      try (ResultScanner scanner = table.getScanner(scan)) {
        scanner.forEach(results::add);
      }
    }
    return results.stream()
        .filter(result -> !result.isEmpty())
        .flatMap(result -> result.listCells().stream())
        .map(
            cell ->
                "%s/%s/%s/%s/%s"
                    .formatted(
                        Bytes.toStringBinary(CellUtil.cloneRow(cell)),
                        Bytes.toStringBinary(CellUtil.cloneQualifier(cell)),
                        cell.getTimestamp(),
                        cell.getType(),
                        Arrays.hashCode(CellUtil.cloneValue(cell))))
        .toList();
  }

  private Scan scan(byte[] family) throws IOException {
    Scan scan = new Scan().addFamily(family).readVersions(1 + random.nextInt(4));
    scan.setReversed(random.nextInt(3) == 0)
        .setCaching(5 + random.nextInt(50))
        .setCacheBlocks(random.nextBoolean());
    scan.setReadType(List.of(Scan.ReadType.values()).get(random.nextInt(3)));
    List<byte[]> ends =
        Stream.of(row(), row())
            .sorted(scan.isReversed() ? Bytes.BYTES_COMPARATOR.reversed() : Bytes.BYTES_COMPARATOR)
            .toList();
    if (random.nextInt(4) > 0) {
      scan.withStartRow(ends.get(0), random.nextBoolean()).withStopRow(ends.get(1), true);
    }
    return switch (random.nextInt(10)) {
      case 0 -> scan.setRaw(true);
      case 1 -> scan.addColumn(family, column()).addColumn(family, column());
      case 2 -> scan.setTimeRange(random.nextInt(10), 10 + random.nextInt(20));
      case 3 -> scan.setFilter(new ColumnRangeFilter(bytes(1), true, new byte[] {-1, 1}, false));
      case 4 -> scan.setFilter(new FirstKeyOnlyFilter());
      case 5 -> scan.setFilter(new ColumnPaginationFilter(2, 1));
      case 6 -> scan.setFilter(new TimestampsFilter(List.of(3L, 15L, 22L), true));
      case 7 -> scan.setBatch(3);
      default -> scan;
    };
  }

  /** With an empty one, stock HBase's answers depend on where its blocks end. */
  private byte[] column() {
    return bytes(1 + random.nextInt(2));
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = ALPHABET[random.nextInt(ALPHABET.length)];
    }
    return bytes;
  }
}
