package org.shieldkv.server.internal.store.valuelog.index;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.shieldkv.server.internal.store.valuelog.files.ValuePointer;

/**
 * A node of the tree in plaintext: its level in a byte, and then entries in order. Each is a key
 * after its length in two bytes, and a payload: a {@link ValuePointer} in a leaf, and above that a
 * {@link PageRef} to the child that starts with the key. Immutable.
 */
final class TreePage {
  /** With the arrays' headers and the cache's entry. */
  private static final int OBJECT_BYTES = 160;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Item(byte[] key, byte[] payload) {
    int size() {
      return Character.BYTES + key.length + payload.length;
    }
  }

  private final byte[] bytes;
  private final int payloadBytes;

  /** Where each entry starts, and the last one ends. */
  private final int[] starts;

  /** The bytes are authentic. */
  TreePage(byte[] bytes) {
    this.bytes = bytes;
    payloadBytes = level() == 0 ? ValuePointer.BYTES : PageRef.BYTES;
    int[] found = new int[bytes.length / payloadBytes + 1];
    int count = 0;
    ByteBuffer in = ByteBuffer.wrap(bytes);
    for (int at = 1; at < bytes.length; at += Character.BYTES + in.getChar(at) + payloadBytes) {
      found[count++] = at;
    }
    found[count] = bytes.length;
    starts = Arrays.copyOf(found, count + 1);
  }

  static byte[] encode(int level, List<Item> items) {
    ByteBuffer out =
        ByteBuffer.allocate(1 + items.stream().mapToInt(Item::size).sum()).put((byte) level);
    items.forEach(
        item -> out.putChar((char) item.key().length).put(item.key()).put(item.payload()));
    return out.array();
  }

  /** 0 for a leaf. */
  int level() {
    return bytes[0];
  }

  int count() {
    return starts.length - 1;
  }

  int memoryBytes() {
    return OBJECT_BYTES + bytes.length + starts.length * Integer.BYTES;
  }

  byte[] key(int index) {
    return Arrays.copyOfRange(bytes, starts[index] + Character.BYTES, payloadAt(index));
  }

  byte[] payload(int index) {
    return Arrays.copyOfRange(bytes, payloadAt(index), starts[index + 1]);
  }

  int compare(int index, byte[] key) {
    return Arrays.compareUnsigned(
        bytes, starts[index] + Character.BYTES, payloadAt(index), key, 0, key.length);
  }

  /** The last entry that is not after {@code key}, or else the first. */
  int floor(byte[] key) {
    int low = 0;
    int high = count() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (compare(middle, key) <= 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private int payloadAt(int index) {
    return starts[index + 1] - payloadBytes;
  }
}
