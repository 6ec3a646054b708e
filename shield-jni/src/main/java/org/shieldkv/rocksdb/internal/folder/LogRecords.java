package org.shieldkv.rocksdb.internal.folder;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.proofs.Encoder;

/** Reads and writes the records of RocksDB's log format, as a manifest uses it. */
final class LogRecords {
  private static final int MAX_RECORD_BYTES = 256 << 20;
  private static final int BLOCK_BYTES = 32_768;
  private static final int HEAD_BYTES = 7;
  private static final int TYPE_AT = 6;
  private static final int CRC_MASK_DELTA = 0xa282ead8;
  private static final int FULL = 1;
  private static final int FIRST = 2;
  private static final int MIDDLE = 3;
  private static final int LAST = 4;

  private final InputStream input;
  private ByteBuffer block = ByteBuffer.allocate(0);
  private int nextBlockBytes;
  private boolean lastBlock;

  LogRecords(InputStream input) {
    this(input, 0);
  }

  /** Of a part of a log that starts with a record, at {@code position}. */
  LogRecords(InputStream input, long position) {
    this.input = input;
    this.nextBlockBytes = (int) (BLOCK_BYTES - position % BLOCK_BYTES);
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
      if (length > block.remaining() || checksum != checksum(block, at, length)) {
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
      block = ByteBuffer.wrap(input.readNBytes(nextBlockBytes)).order(LITTLE_ENDIAN);
      lastBlock = block.remaining() < nextBlockBytes;
      nextBlockBytes = BLOCK_BYTES;
    }
    return block.remaining() >= HEAD_BYTES;
  }

  /** The bytes that append a record to a log of {@code position} bytes. */
  static byte[] frame(ByteBuffer record, long position) {
    Encoder out = new Encoder();
    boolean first = true;
    do {
      int room = (int) (BLOCK_BYTES - (position + out.size()) % BLOCK_BYTES);
      if (room < HEAD_BYTES) {
        out.raw(new byte[room]);
        room = BLOCK_BYTES;
      }
      int length = Math.min(record.remaining(), room - HEAD_BYTES);
      boolean last = length == record.remaining();
      ByteBuffer fragment = ByteBuffer.allocate(HEAD_BYTES + length).order(LITTLE_ENDIAN);
      fragment.putInt(0).putShort((short) length);
      fragment.put((byte) (first ? (last ? FULL : FIRST) : (last ? LAST : MIDDLE)));
      record.get(fragment.array(), HEAD_BYTES, length);
      out.raw(fragment.putInt(0, checksum(fragment, 0, length)).array());
      first = false;
    } while (record.hasRemaining());
    return out.toBytes();
  }

  /** Of the fragment that starts at {@code at}, and has {@code length} bytes after its head. */
  private static int checksum(ByteBuffer bytes, int at, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes.slice(at + TYPE_AT, length + 1));
    return Integer.rotateRight((int) crc.getValue(), 15) + CRC_MASK_DELTA;
  }
}
