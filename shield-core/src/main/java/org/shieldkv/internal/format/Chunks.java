package org.shieldkv.internal.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import org.shieldkv.internal.crypto.Aead;

/** The geometry of the chunked layout. */
final class Chunks {
  static final int CONTENT_BYTES = 2048;
  static final int STORED_BYTES = CONTENT_BYTES + Aead.TAG_BYTES;

  /** How many chunks go to or from the storage in one call. */
  static final int BATCH = 32;

  private Chunks() {}

  static long position(long index) {
    return FileHeader.BYTES + index * STORED_BYTES;
  }

  static byte[] nonce(long index, boolean last) {
    byte[] nonce = new byte[Aead.NONCE_BYTES];
    ByteBuffer.wrap(nonce).order(LITTLE_ENDIAN).putLong(index);
    nonce[nonce.length - 1] = (byte) (last ? 1 : 0);
    return nonce;
  }
}
