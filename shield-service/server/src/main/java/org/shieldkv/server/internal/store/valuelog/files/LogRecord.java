package org.shieldkv.server.internal.store.valuelog.files;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.rocksdb.internal.Edit;

/**
 * One authentic record of a value log. One with an empty key ends its log.
 *
 * @param value null for a delete
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record LogRecord(
    byte[] key, byte @Nullable [] value, ValuePointer pointer, boolean endsBatch) {
  static final int LENGTH_BYTES = Integer.BYTES;
  private static final int PREFIX_BYTES = 1 + Short.BYTES;
  static final int OVERHEAD_BYTES = LENGTH_BYTES + PREFIX_BYTES + Aead.TAG_BYTES;
  private static final int DELETE = 1;
  private static final int LAST = 2;
  private static final byte[] NOTHING = {};

  /** A cipher expands its key anew only when that changes, so each serves few logs. */
  private static final ThreadLocal<@Nullable Aead[]> CIPHERS =
      ThreadLocal.withInitial(() -> new Aead[32]);

  public boolean endsLog() {
    return key.length == 0;
  }

  static long sizeOf(Edit edit) {
    return (long) OVERHEAD_BYTES
        + edit.key().length
        + Objects.requireNonNullElse(edit.value(), NOTHING).length;
  }

  /** Adds a record to {@code out}. Its offset is its nonce, so none may be sealed twice. */
  static ValuePointer seal(ValueLog log, int offset, Edit edit, boolean last, ByteBuffer out) {
    int size = (int) sizeOf(edit);
    byte[] plain =
        ByteBuffer.allocate(size - LENGTH_BYTES - Aead.TAG_BYTES)
            .put((byte) ((edit.value() == null ? DELETE : 0) | (last ? LAST : 0)))
            .putChar((char) edit.key().length)
            .put(edit.key())
            .put(Objects.requireNonNullElse(edit.value(), NOTHING))
            .array();
    int at = out.position();
    out.putInt(size).position(at + size);
    cipherOf(log)
        .seal(
            nonceOf(offset),
            NOTHING,
            plain,
            0,
            plain.length,
            out.array(),
            out.arrayOffset() + at + LENGTH_BYTES);
    return pointerTo(log, offset, out, at, size);
  }

  /** Null unless the {@code size} bytes at {@code at} were sealed for that offset of that log. */
  static @Nullable LogRecord open(ValueLog log, int offset, ByteBuffer in, int at, int size) {
    byte[] plain = new byte[size - LENGTH_BYTES - Aead.TAG_BYTES];
    if (in.getInt(at) != size
        || !cipherOf(log)
            .open(
                nonceOf(offset),
                NOTHING,
                in.array(),
                in.arrayOffset() + at + LENGTH_BYTES,
                plain.length,
                plain)) {
      return null;
    }
    int valueAt = PREFIX_BYTES + ByteBuffer.wrap(plain).getChar(1);
    return new LogRecord(
        Arrays.copyOfRange(plain, PREFIX_BYTES, valueAt),
        (plain[0] & DELETE) != 0 ? null : Arrays.copyOfRange(plain, valueAt, plain.length),
        pointerTo(log, offset, in, at, size),
        (plain[0] & LAST) != 0);
  }

  private static ValuePointer pointerTo(
      ValueLog log, int offset, ByteBuffer bytes, int at, int size) {
    int tagAt = at + size - Aead.TAG_BYTES;
    return new ValuePointer(
        log.id(), offset, size, bytes.getLong(tagAt), bytes.getLong(tagAt + Long.BYTES));
  }

  private static Aead cipherOf(ValueLog log) {
    @Nullable Aead[] ciphers = CIPHERS.get();
    int slot = (int) (log.id() % ciphers.length);
    Aead cipher = ciphers[slot];
    if (cipher == null) {
      cipher = new Aead(org.shieldkv.Cipher.AES_256_GCM, log.key());
      ciphers[slot] = cipher;
    }
    cipher.rekey(log.key());
    return cipher;
  }

  private static byte[] nonceOf(int offset) {
    return ByteBuffer.allocate(Aead.NONCE_BYTES)
        .putInt(Aead.NONCE_BYTES - Integer.BYTES, offset)
        .array();
  }
}
