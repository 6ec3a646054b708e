package org.shieldkv.server.internal.store.valuelog.index;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.shieldkv.internal.crypto.Aead;

/** A page's number, and the random key that has sealed that page and nothing else. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record PageRef(long number, byte[] key) {
  static final int BYTES = Long.BYTES + Aead.KEY_BYTES;

  static PageRef of(byte[] bytes) {
    return new PageRef(
        ByteBuffer.wrap(bytes).getLong(), Arrays.copyOfRange(bytes, Long.BYTES, BYTES));
  }

  byte[] toBytes() {
    return ByteBuffer.allocate(BYTES).putLong(number).put(key).array();
  }
}
