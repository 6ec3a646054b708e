package org.shieldkv.hbase.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.CompressionType;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.rocksdb.internal.NativeTables;

class TablesTest {
  private static final byte[] FAMILY = {'f'};
  private static final byte[] NONE = {};

  @TempDir File temp;

  @Test
  void aRottenReplicaIsPassedOverForTheOther() throws IOException {
    byte[] entries = entries();
    try (Hdfs hdfs = new Hdfs(temp, 2)) {
      // The client picks either replica, so some of these meet the bad one first.
      for (int i = 0; i < 16; i++) {
        try (FileSystem fs = hdfs.shield()) {
          Tables tables = Tables.of(fs);
          Path file = new Path("/" + FileNames.newTable());
          long tableBytes = write(tables, fs.create(file), file, entries);
          File replica = hdfs.cluster.getBlockFile(i % 2, DFSTestUtil.getFirstBlock(hdfs.fs, file));
          try (RandomAccessFile disk = new RandomAccessFile(replica, "rw")) {
            disk.seek(i % 4 < 2 ? 100 : 30_000);
            disk.writeLong(0x0123456789L);
          }
          try (NativeTables.Reader reader = tables.open(() -> file, tableBytes, NONE, NONE)) {
            assertThat(readAll(reader)).isEqualTo(entries);
          }
        }
      }
    }
  }

  private static byte[] entries() {
    ByteBuffer batch = ByteBuffer.allocate(1 << 20);
    for (int row = 0; row < 600; row++) {
      KeyValue cell = new KeyValue(Bytes.toBytes(row), FAMILY, NONE, 1, new byte[1000]);
      CellCodec.write(
          new CellCodec(FAMILY, CellComparator.getInstance()).key(cell), 0, cell, batch);
    }
    return Bytes.head(batch.array(), batch.position());
  }

  private static long write(Tables tables, OutputStream out, Path file, byte[] entries)
      throws IOException {
    try (NativeTables.Writer writer =
        tables.create(out, file, 4096, CompressionType.NO_COMPRESSION)) {
      writer.add(entries);
      long tableBytes = writer.endTable();
      writer.finish(NONE);
      return tableBytes;
    }
  }

  private static byte[] readAll(NativeTables.Reader reader) {
    try (NativeTables.Cursor cursor = reader.cursor(false, false, 0)) {
      return cursor.read(NativeTables.Start.AT_OR_AFTER_KEY, NONE, Integer.MAX_VALUE);
    }
  }
}
