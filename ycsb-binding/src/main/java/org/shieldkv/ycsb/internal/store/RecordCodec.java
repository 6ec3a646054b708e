package org.shieldkv.ycsb.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;

/** A record as one value: the name and content of each field, each after a 32-bit length. */
final class RecordCodec {
  /** The value was not written by this binding. */
  static final class NotARecordException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NotARecordException() {
      super("A value is not a YCSB record; give the benchmark a database of its own");
    }
  }

  private RecordCodec() {}

  /** Consumes the iterators. */
  static byte[] encode(Map<String, ByteIterator> fields) {
    byte[][] parts = new byte[2 * fields.size()][];
    int next = 0;
    for (Map.Entry<String, ByteIterator> field : fields.entrySet()) {
      parts[next++] = field.getKey().getBytes(UTF_8);
      parts[next++] = field.getValue().toArray();
    }
    int bytes = 0;
    for (byte[] part : parts) {
      bytes = Math.addExact(bytes, Integer.BYTES + part.length);
    }
    ByteBuffer out = ByteBuffer.allocate(bytes);
    for (byte[] part : parts) {
      out.putInt(part.length).put(part);
    }
    return out.array();
  }

  /** Adds the {@code wanted} fields, or all if it is null, as views of {@code value}. */
  static void decode(byte[] value, @Nullable Set<String> wanted, Map<String, ByteIterator> fields) {
    ByteBuffer in = ByteBuffer.wrap(value);
    while (in.hasRemaining()) {
      int nameBytes = skipPart(in);
      String name = new String(value, in.position() - nameBytes, nameBytes, UTF_8);
      int contentBytes = skipPart(in);
      if (wanted == null || wanted.contains(name)) {
        fields.put(
            name, new ByteArrayByteIterator(value, in.position() - contentBytes, contentBytes));
      }
    }
  }

  /** Moves past one length and its bytes, and returns the length. */
  private static int skipPart(ByteBuffer in) {
    int length = in.remaining() < Integer.BYTES ? -1 : in.getInt();
    if (length < 0 || length > in.remaining()) {
      throw new NotARecordException();
    }
    in.position(in.position() + length);
    return length;
  }
}
