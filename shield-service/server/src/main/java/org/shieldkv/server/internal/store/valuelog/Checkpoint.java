package org.shieldkv.server.internal.store.valuelog;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.server.internal.store.valuelog.files.LogPosition;
import org.shieldkv.server.internal.store.valuelog.files.ValueLog;
import org.shieldkv.server.internal.store.valuelog.index.Index;

/**
 * The store up to a position in its logs. All of it is secret.
 *
 * @param seed gives the keys of the logs from {@code position} on
 * @param index see {@link Index#merge}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Checkpoint(LogPosition position, byte[] seed, byte[] index, List<ValueLog> logs) {
  private static final byte FORMAT = 1;

  /** The bytes are authentic. */
  static Checkpoint parse(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    if (in.get() != FORMAT) {
      throw new ShieldException(
          Reason.UNSUPPORTED, "A newer SHIELD wrote this store's checkpoint; upgrade SHIELD");
    }
    LogPosition position = LogPosition.readFrom(in);
    byte[] seed = new byte[Aead.KEY_BYTES];
    byte[] index = new byte[in.get(seed).getInt()];
    in.get(index);
    List<ValueLog> logs = new ArrayList<>();
    while (in.hasRemaining()) {
      logs.add(ValueLog.readFrom(in));
    }
    return new Checkpoint(position, seed, index, logs);
  }

  byte[] toBytes() {
    ByteBuffer out =
        ByteBuffer.allocate(
            1
                + LogPosition.BYTES
                + seed.length
                + Integer.BYTES
                + index.length
                + logs.size() * ValueLog.BYTES);
    position.writeTo(out.put(FORMAT)).put(seed).putInt(index.length).put(index);
    logs.forEach(log -> log.writeTo(out));
    return out.array();
  }
}
