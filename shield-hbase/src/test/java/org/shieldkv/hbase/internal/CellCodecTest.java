package org.shieldkv.hbase.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hbase.ArrayBackedTag;
import org.apache.hadoop.hbase.ByteBufferKeyValue;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.Tag;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

class CellCodecTest {
  private static final byte[] FAMILY = {'f', 0};

  /** That of a store, which differs between the lines of HBase. */
  private static final CellComparator ORDER = new HFileContextBuilder().build().getCellComparator();

  private final Random random = new Random(7);
  private final CellCodec codec = new CellCodec(FAMILY, ORDER);

  @Test
  void keysSortAsHBaseSortsCellsAndThePlacesThatItSeeks() {
    for (int i = 0; i < 50_000; i++) {
      Cell cell = cell();
      Cell near = cell();
      Cell other =
          switch (random.nextInt(8)) {
            case 0 -> PrivateCellUtil.createFirstOnRow(near);
            case 1 -> PrivateCellUtil.createLastOnRow(near);
            case 2 -> PrivateCellUtil.createFirstOnRowCol(near);
            case 3 -> PrivateCellUtil.createLastOnRowCol(near);
            case 4 ->
                PrivateCellUtil.createFirstDeleteFamilyCellOnRow(CellUtil.cloneRow(near), FAMILY);
            case 5 -> KeyValueUtil.createFirstOnRow(CellUtil.cloneRow(near), bytes(0), bytes(0));
            default -> near;
          };

      assertThat(Integer.signum(Arrays.compareUnsigned(codec.key(cell), codec.key(other))))
          .as("%s and %s", cell, other)
          .isEqualTo(Integer.signum(PrivateCellUtil.compareKeyIgnoresMvcc(ORDER, cell, other)));
    }
  }

  @Test
  void everyPartOfACellComesBack() {
    for (int i = 0; i < 5000; i++) {
      KeyValue cell = cell();
      Cell offHeap =
          new ByteBufferKeyValue(
              ByteBuffer.allocateDirect(cell.getLength()).put(cell.getBuffer()),
              0,
              cell.getLength(),
              cell.getSequenceId());
      byte[] key = codec.key(offHeap);
      ByteBuffer batch = ByteBuffer.allocate(CellCodec.maxEntryBytes(key, offHeap));
      CellCodec.write(key, random.nextInt(3), offHeap, batch);

      List<KeyValue> read = codec.read(Arrays.copyOf(batch.array(), batch.position()));

      assertThat(read).hasSize(1);
      assertThat(read.get(0))
          .returns(cell.getSequenceId(), KeyValue::getSequenceId)
          .returns(cell.getBuffer(), KeyValue::getBuffer);
    }
  }

  @Test
  void theMiddleKeyHalvesTheBytes() {
    CellSummary summary = new CellSummary();
    for (int i = 0; i < 100_000; i++) {
      KeyValue cell =
          new KeyValue(Bytes.toBytes(i), FAMILY, null, new byte[i < 10_000 ? 1000 : 10]);
      summary.add(codec.key(cell), cell);
    }

    assertThat(Bytes.toInt(CellUtil.cloneRow(codec.cell(summary.firstKey())))).isZero();
    assertThat(Bytes.toInt(CellUtil.cloneRow(codec.cell(summary.middleKey()))))
        .isBetween(6300, 6900);
  }

  private KeyValue cell() {
    long[] times = {Long.MIN_VALUE, -1, 0, 1, 255, 256, Long.MAX_VALUE};
    KeyValue.Type[] types = KeyValue.Type.values();
    List<Tag> tags =
        random.nextBoolean()
            ? List.of()
            : List.of(new ArrayBackedTag((byte) 9, new byte[random.nextInt(300)]));
    KeyValue cell =
        new KeyValue(
            bytes(1),
            FAMILY,
            bytes(0),
            times[random.nextInt(times.length)],
            types[random.nextInt(types.length)],
            bytes(0),
            tags);
    cell.setSequenceId(random.nextLong() >>> (1 + random.nextInt(63)));
    return cell;
  }

  private byte[] bytes(int least) {
    byte[] bytes = new byte[least + random.nextInt(3)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = new byte[] {0, 1, -1}[random.nextInt(3)];
    }
    return bytes;
  }
}
