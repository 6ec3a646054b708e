package org.shieldkv.hbase.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.util.Bytes;
import org.shieldkv.rocksdb.internal.NativeTables;

/**
 * Turns the cells of one family into entries whose keys sort as HBase sorts the cells, and back.
 */
final class CellCodec {
  /** What follows a row. Only a cell that marks a place has the first or the last. */
  private static final byte BEFORE_CELLS = 0;

  private static final byte CELL = 1;
  private static final byte AFTER_CELLS = 2;

  private static final byte AFTER_ZERO = (byte) 0xFF;
  private static final int END_BYTES = 2;
  private static final int TIME_AND_TYPE_BYTES = Long.BYTES + 1;
  private static final int ENTRY_HEAD_BYTES = 2 * Integer.BYTES;
  private static final int MAX_VARINT_BYTES = 10;

  private final byte[] family;
  private final CellComparator order;

  /** The 2.5 line orders families by their names, and the 2.6 line by the lengths of those. */
  CellCodec(byte[] family, CellComparator order) {
    this.family = family.clone();
    this.order = order;
  }

  /** Also for the partial cells that HBase seeks with. */
  byte[] key(Cell cell) {
    byte[] row = CellUtil.cloneRow(cell);
    byte[] qualifier = CellUtil.cloneQualifier(cell);
    int familyLength = cell.getFamilyLength();
    byte type = typeOf(cell);
    boolean last = familyLength + qualifier.length == 0 && type == KeyValue.Type.Minimum.getCode();
    int side = last ? 1 : compareFamily(cell);
    if (side != 0) {
      ByteBuffer key = ByteBuffer.allocate(escapedLength(row) + 1);
      return escape(row, key).put(side > 0 ? AFTER_CELLS : BEFORE_CELLS).array();
    }
    ByteBuffer key =
        ByteBuffer.allocate(
            escapedLength(row) + 1 + escapedLength(qualifier) + TIME_AND_TYPE_BYTES);
    escape(qualifier, escape(row, key).put(CELL));
    return key.putLong(cell.getTimestamp() ^ Long.MAX_VALUE).put((byte) ~type).array();
  }

  private int compareFamily(Cell cell) {
    if (cell.getFamilyLength() == 0) {
      return -1;
    }
    if (CellUtil.matchingFamily(cell, family)) {
      return 0;
    }
    return order.compare(
        KeyValueUtil.createFirstOnRow(family, CellUtil.cloneFamily(cell), null),
        KeyValueUtil.createFirstOnRow(family, family, null));
  }

  /** The most that {@link #write} needs. */
  static int maxEntryBytes(byte[] key, Cell cell) {
    return ENTRY_HEAD_BYTES
        + key.length
        + Integer.BYTES
        + 2 * MAX_VARINT_BYTES
        + cell.getSerializedSize();
  }

  /**
   * Adds an entry to a batch of {@link NativeTables}.
   *
   * @param twins how many cells with this very key came before
   */
  static void write(byte[] key, int twins, Cell cell, ByteBuffer batch) {
    int head = batch.position();
    batch.position(head + ENTRY_HEAD_BYTES).put(key);
    if (twins > 0) {
      batch.putInt(twins);
    }
    int value = batch.position();
    byte[] tags = PrivateCellUtil.cloneTags(cell);
    putVarint(sequenceIdOf(cell), batch);
    putVarint(tags.length, batch);
    batch.put(tags);
    batch.position(CellUtil.copyValueTo(cell, batch, batch.position()));
    batch.order(ByteOrder.nativeOrder());
    batch
        .putInt(head, value - head - ENTRY_HEAD_BYTES)
        .putInt(head + Integer.BYTES, batch.position() - value);
    batch.order(ByteOrder.BIG_ENDIAN);
  }

  List<KeyValue> read(byte[] bytes) {
    List<KeyValue> cells = new ArrayList<>();
    ByteBuffer batch = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    while (batch.hasRemaining()) {
      int keyLength = batch.getInt();
      int valueLength = batch.getInt();
      int key = batch.position();
      int end = key + keyLength + valueLength;
      long sequenceId = getVarint(batch.position(key + keyLength));
      int tagsLength = (int) getVarint(batch);
      cells.add(cell(bytes, key, sequenceId, batch.position(), tagsLength, end));
      batch.position(end);
    }
    return cells;
  }

  /** The cell of a key, without a value. */
  KeyValue cell(byte[] key) {
    return cell(key, 0, 0, 0, 0, 0);
  }

  /** The value lies between the tags and {@code end}. */
  private KeyValue cell(byte[] bytes, int key, long sequenceId, int tags, int tagsLength, int end) {
    int rowEnd = endOf(bytes, key);
    int qualifier = rowEnd + END_BYTES + 1;
    int qualifierEnd = endOf(bytes, qualifier);
    int rowLength = plainLength(bytes, key, rowEnd);
    int keyLength =
        (int)
            KeyValue.getKeyDataStructureSize(
                rowLength, family.length, plainLength(bytes, qualifier, qualifierEnd));
    int valueLength = end - tags - tagsLength;
    ByteBuffer cell =
        ByteBuffer.allocate(
            (int) KeyValue.getKeyValueDataStructureSize(keyLength, valueLength, tagsLength));
    cell.putInt(keyLength).putInt(valueLength).putShort((short) rowLength);
    unescape(bytes, key, rowEnd, cell).put((byte) family.length).put(family);
    int time = qualifierEnd + END_BYTES;
    unescape(bytes, qualifier, qualifierEnd, cell)
        .putLong(Bytes.toLong(bytes, time) ^ Long.MAX_VALUE);
    cell.put((byte) ~bytes[time + Long.BYTES]).put(bytes, tags + tagsLength, valueLength);
    if (tagsLength > 0) {
      cell.putShort((short) tagsLength).put(bytes, tags, tagsLength);
    }
    return new StoredCell(cell.array(), keyLength, sequenceId);
  }

  @SuppressWarnings("deprecation") // A client can store types that Cell.Type lacks.
  static byte typeOf(Cell cell) {
    return cell.getTypeByte();
  }

  @SuppressWarnings("deprecation") // Only for clients.
  static long sequenceIdOf(Cell cell) {
    return cell.getSequenceId();
  }

  private static void putVarint(long value, ByteBuffer out) {
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      out.put((byte) (rest | 0x80));
    }
    out.put((byte) rest);
  }

  private static long getVarint(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  private static int escapedLength(byte[] plain) {
    int length = plain.length + END_BYTES;
    for (byte each : plain) {
      length += each == 0 ? 1 : 0;
    }
    return length;
  }

  private static ByteBuffer escape(byte[] plain, ByteBuffer out) {
    for (byte each : plain) {
      out.put(each);
      if (each == 0) {
        out.put(AFTER_ZERO);
      }
    }
    return out.putShort((short) 0);
  }

  private static int endOf(byte[] escaped, int from) {
    int at = from;
    while (escaped[at] != 0 || escaped[at + 1] != 0) {
      at++;
    }
    return at;
  }

  private static int plainLength(byte[] escaped, int from, int to) {
    int length = to - from;
    for (int at = from; at < to; at++) {
      length -= escaped[at] == 0 ? 1 : 0;
    }
    return length;
  }

  private static ByteBuffer unescape(byte[] escaped, int from, int to, ByteBuffer out) {
    for (int at = from; at < to; at += escaped[at] == 0 ? 2 : 1) {
      out.put(escaped[at]);
    }
    return out;
  }
}
