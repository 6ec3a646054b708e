package org.shieldkv.internal.anchor;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;

/**
 * The file of a {@link TpmAnchor}: all its records, and the count that they go with.
 *
 * @param records by {@link Slot#digest}
 */
record TpmRecords(long count, Map<String, byte[]> records) {
  static final int MAX_RECORDS = 1024;
  static final int MAX_BYTES = MAX_RECORDS * 4096;

  private static final byte FORMAT = 1;

  /** Empty unless {@code bytes} are authentic. */
  static Optional<TpmRecords> open(byte[] bytes, byte[] secret) {
    int length = bytes.length - Sha256.BYTES;
    if (length <= 0
        || !MessageDigest.isEqual(
            Sha256.hmac(secret, bytes, length), Arrays.copyOfRange(bytes, length, bytes.length))) {
      return Optional.empty();
    }
    ByteBuffer in = ByteBuffer.wrap(bytes, 0, length).order(ByteOrder.LITTLE_ENDIAN);
    if (in.get() != FORMAT) {
      throw new ShieldException(
          Reason.UNSUPPORTED, "A newer SHIELD wrote this anchor; upgrade SHIELD");
    }
    long count = in.getLong();
    Map<String, byte[]> records = new TreeMap<>();
    while (in.hasRemaining()) {
      byte[] digest = new byte[Sha256.BYTES];
      byte[] record = new byte[in.get(digest).getChar()];
      in.get(record);
      records.put(HexFormat.of().formatHex(digest), record);
    }
    return Optional.of(new TpmRecords(count, records));
  }

  byte[] seal(byte[] secret) {
    ByteBuffer out =
        ByteBuffer.allocate((records.size() + 1) * 4096).order(ByteOrder.LITTLE_ENDIAN);
    out.put(FORMAT).putLong(count);
    records.forEach(
        (digest, record) ->
            out.put(HexFormat.of().parseHex(digest)).putChar((char) record.length).put(record));
    out.put(Sha256.hmac(secret, out.array(), out.position()));
    return Arrays.copyOf(out.array(), out.position());
  }

  byte[] get(Slot slot) {
    return records.getOrDefault(slot.digest(), new byte[0]);
  }

  /** The same records at the next count. */
  TpmRecords next() {
    return new TpmRecords(count + 1, records);
  }

  TpmRecords with(Slot slot, byte[] record) {
    Map<String, byte[]> changed = new TreeMap<>(records);
    changed.compute(slot.digest(), (digest, old) -> record.length == 0 ? null : record);
    if (changed.size() > MAX_RECORDS) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "A TPM anchor holds at most " + MAX_RECORDS + " records; release some, or use another");
    }
    return new TpmRecords(count, changed);
  }
}
