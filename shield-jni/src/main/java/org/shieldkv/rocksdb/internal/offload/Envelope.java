package org.shieldkv.rocksdb.internal.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.offload.Workers;
import org.shieldkv.internal.proofs.Encoder;

/**
 * How a job and its result travel: a magic, a version, fields that follow their length, and a CRC.
 */
final class Envelope {
  private static final byte VERSION = 1;

  private Envelope() {}

  static final class Writer {
    private final Encoder out = new Encoder();

    Writer(String magic) {
      out.raw(magic.getBytes(ISO_8859_1)).u8(VERSION);
    }

    Writer add(byte[] field) {
      out.u32(field.length).raw(field);
      return this;
    }

    Writer add(String field) {
      return add(field.getBytes(UTF_8));
    }

    byte[] finish() {
      return out.u32(checksum(ByteBuffer.wrap(out.toBytes()))).toBytes();
    }
  }

  /** Throws {@link IllegalArgumentException} or {@link BufferUnderflowException} if malformed. */
  static final class Reader {
    private final ByteBuffer in;

    Reader(String magic, byte[] bytes) {
      int end = bytes.length - Integer.BYTES;
      if (bytes.length > Workers.MAX_BYTES) {
        throw new IllegalArgumentException("it is over the limit of 16 MiB");
      }
      if (end <= magic.length()
          || !new String(bytes, 0, magic.length(), ISO_8859_1).equals(magic)) {
        throw new IllegalArgumentException("it is something else");
      }
      if (bytes[magic.length()] != VERSION) {
        throw new ShieldException(
            Reason.UNSUPPORTED, "A compaction's other side runs a newer SHIELD; upgrade this one");
      }
      if (ByteBuffer.wrap(bytes).getInt(end) != checksum(ByteBuffer.wrap(bytes, 0, end))) {
        throw new IllegalArgumentException("its checksum does not hold");
      }
      in = ByteBuffer.wrap(bytes, 0, end).position(magic.length() + 1);
    }

    byte[] bytes() {
      int length = in.getInt();
      if (length < 0 || length > in.remaining()) {
        throw new BufferUnderflowException();
      }
      byte[] field = new byte[length];
      in.get(field);
      return field;
    }

    String text() {
      return new String(bytes(), UTF_8);
    }
  }

  /** For what a {@link Reader}, or the parser of a field, has thrown. */
  static ShieldException malformed(String what, RuntimeException cause) {
    // The messages of the JDK's number parsers repeat their input.
    boolean ours =
        cause.getClass() == IllegalArgumentException.class
            && String.valueOf(cause.getMessage()).matches("(it|its|RocksDB's) .*");
    return new ShieldException(
        Reason.DAMAGED,
        what + " cannot be read: " + (ours ? cause.getMessage() : "a field is malformed"));
  }

  private static int checksum(ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }
}
