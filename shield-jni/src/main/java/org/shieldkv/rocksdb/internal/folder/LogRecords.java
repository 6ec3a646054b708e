package org.shieldkv.rocksdb.internal.folder;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads the records of RocksDB's log format, as a manifest uses it. */
final class LogRecords {
  private static final int MAX_RECORD_BYTES = 256 << 20;
  private static final int BLOCK_BYTES = 32_768;
  private static final int HEAD_BYTES = 7;
  private static final int TYPE_AT = 6;
  private static final int CRC_MASK_DELTA = 0xa282ead8;
  private static final int FULL = 1;
  private static final int FIRST = 2;
  private static final int LAST = 4;

  private final InputStream input;
  private ByteBuffer block = ByteBuffer.allocate(0);
  private boolean lastBlock;

  LogRecords(InputStream input) {
    this.input = input;
  }

  /**
   * The next record, or null at the end. A record that the end cuts short was never committed.
   *
   * @throws IllegalArgumentException if the bytes are not a log
   */
  @Nullable ByteBuffer next() throws IOException {
    ByteArrayOutputStream record = new ByteArrayOutputStream();
    boolean started = false;
    while (nextHead()) {
      int at = block.position();
      int checksum = block.getInt();
      int length = Short.toUnsignedInt(block.getShort());
      int type = block.get();
      if (type == 0 && length == 0) {
        block.position(block.limit());
        continue;
      }
      if (length > block.remaining() && lastBlock) {
        return null;
      }
      if (length > block.remaining() || checksum != checksum(at + TYPE_AT, length + 1)) {
        throw new IllegalArgumentException("a record's checksum does not hold");
      }
      if (type < FULL || type > LAST || started == (type == FULL || type == FIRST)) {
        throw new IllegalArgumentException("a record is out of order");
      }
      if (record.size() + length > MAX_RECORD_BYTES) {
        throw new IllegalArgumentException("a record is over the limit of 256 MiB");
      }
      started = true;
      record.write(block.array(), block.position(), length);
      block.position(block.position() + length);
      if (type == FULL || type == LAST) {
        return ByteBuffer.wrap(record.toByteArray());
      }
    }
    return null;
  }

  private boolean nextHead() throws IOException {
    while (block.remaining() < HEAD_BYTES && !lastBlock) {
      block = ByteBuffer.wrap(input.readNBytes(BLOCK_BYTES)).order(LITTLE_ENDIAN);
      lastBlock = block.remaining() < BLOCK_BYTES;
    }
    return block.remaining() >= HEAD_BYTES;
  }

  private int checksum(int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(block.array(), from, length);
    return Integer.rotateRight((int) crc.getValue(), 15) + CRC_MASK_DELTA;
  }
}
