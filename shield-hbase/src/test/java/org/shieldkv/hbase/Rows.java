package org.shieldkv.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Numbered rows with one cell in each family, whose text must never show on the storage. */
final class Rows {
  static final String KEY_PREFIX = "secret-row-";
  static final String VALUE_PREFIX = "secret-value-";
  static final byte[] COLUMN = {'c'};

  private Rows() {}

  static byte[] key(int number) {
    return Bytes.toBytes(KEY_PREFIX + (100_000 + number));
  }

  static byte[] value(int number) {
    return Bytes.toBytes(VALUE_PREFIX + number + "-".repeat(100));
  }

  static Put put(int number) {
    return new Put(key(number))
        .addColumn(Cluster.STOCK, COLUMN, value(number))
        .addColumn(Cluster.ROCKS, COLUMN, value(number));
  }

  static void put(Connection connection, TableName name, int from, int to) throws IOException {
    try (Table table = connection.getTable(name)) {
      table.put(IntStream.range(from, to).mapToObj(Rows::put).toList());
    }
  }

  /** Both families hold exactly the rows from 0 on and before {@code count}. */
  static void assertAll(Connection connection, TableName name, int count) throws IOException {
    for (byte[] family : List.of(Cluster.STOCK, Cluster.ROCKS)) {
      assertThat(numbers(connection, name, new Scan().addFamily(family)))
          .isEqualTo(IntStream.range(0, count).boxed().toList());
    }
  }

  static List<Integer> numbers(Connection connection, TableName name, Scan scan)
      throws IOException {
    try (Table table = connection.getTable(name);
        ResultScanner rows = table.getScanner(scan)) {
      return numbers(rows);
    }
  }

  static List<Integer> numbers(ResultScanner rows) throws IOException {
    List<Integer> numbers = new ArrayList<>();
    for (Result row = rows.next(); row != null; row = rows.next()) {
      int number =
          Integer.parseInt(Bytes.toString(row.getRow()).substring(KEY_PREFIX.length())) - 100_000;
      assertThat(row.value()).isEqualTo(value(number));
      numbers.add(number);
    }
    return numbers;
  }

  /** Writes what a bulk load takes: a folder for each family, with one HFile of that name. */
  static void writeHFiles(Configuration site, Path folder, String name, int from, int to)
      throws IOException {
    for (byte[] family : List.of(Cluster.STOCK, Cluster.ROCKS)) {
      writeHFile(site, new Path(folder, Bytes.toString(family) + "/" + name), family, from, to);
    }
  }

  static void writeHFile(Configuration site, Path file, byte[] family, int from, int to)
      throws IOException {
    try (HFile.Writer writer =
        HFile.getWriterFactoryNoCache(site)
            .withPath(file.getFileSystem(site), file)
            .withFileContext(new HFileContextBuilder().build())
            .create()) {
      for (int i = from; i < to; i++) {
        writer.append(new KeyValue(key(i), family, COLUMN, 1, value(i)));
      }
    }
  }
}
