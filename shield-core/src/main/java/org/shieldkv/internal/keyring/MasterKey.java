package org.shieldkv.internal.keyring;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.WrappingKey;
import org.shieldkv.keys.Keyring.State;
import org.shieldkv.keys.Keyring.Version;

/** One master version of a keyring. It checks no rule; {@link KeyringContents} does. */
final class MasterKey implements AutoCloseable {
  static final int FORMAT_1_BYTES = Long.BYTES + 1 + Aead.KEY_BYTES;
  static final int BYTES = FORMAT_1_BYTES + KeyOrigin.MASTER_ID_BYTES + Long.BYTES + Integer.BYTES;

  private static final byte IN_USE = 0;
  private static final byte DESTROYED = 1;
  private static final byte RETIRED = 2;
  private static final String NO_ID = "00".repeat(KeyOrigin.MASTER_ID_BYTES);

  private final long createdEpochSecond;
  private final byte[] key;
  private final WrappingKey wrapper;
  private String id = NO_ID;
  private byte state;
  private long retiredEpochSecond;

  /** Tells a copy in which it was restored from one that has not seen it retired. */
  private int restorations;

  private MasterKey(long createdEpochSecond, byte state, byte[] key) {
    this.createdEpochSecond = createdEpochSecond;
    this.state = state;
    this.key = key;
    // It shares the array, and wipes it.
    this.wrapper = new WrappingKey(key);
  }

  static MasterKey generate(Instant now) {
    MasterKey master = new MasterKey(now.getEpochSecond(), IN_USE, Entropy.bytes(Aead.KEY_BYTES));
    master.id = HexFormat.of().formatHex(Entropy.bytes(KeyOrigin.MASTER_ID_BYTES));
    return master;
  }

  static MasterKey decode(ByteBuffer in, int format) {
    MasterKey master =
        new MasterKey(in.getLong(), in.get(), KeyringContents.take(in, Aead.KEY_BYTES));
    if (format > 1) {
      master.id = HexFormat.of().formatHex(KeyringContents.take(in, KeyOrigin.MASTER_ID_BYTES));
      master.retiredEpochSecond = in.getLong();
      master.restorations = in.getInt();
    }
    KeyringContents.check(master.state >= IN_USE && master.state <= RETIRED);
    return master;
  }

  void encode(ByteBuffer out) {
    out.putLong(createdEpochSecond).put(state).put(key).put(HexFormat.of().parseHex(id));
    out.putLong(retiredEpochSecond).putInt(restorations);
  }

  /** One with a key of its own to wipe. */
  MasterKey copy() {
    MasterKey copy = new MasterKey(createdEpochSecond, state, key.clone());
    copy.id = id;
    copy.retiredEpochSecond = retiredEpochSecond;
    copy.restorations = restorations;
    return copy;
  }

  WrappingKey wrapper() {
    return wrapper;
  }

  Optional<String> id() {
    return id.equals(NO_ID) ? Optional.empty() : Optional.of(id);
  }

  boolean isInUse() {
    return state == IN_USE;
  }

  Version describe(int number, boolean active) {
    return new Version(
        number,
        Instant.ofEpochSecond(createdEpochSecond),
        switch (state) {
          case DESTROYED -> State.DESTROYED;
          case RETIRED -> State.RETIRED;
          default -> active ? State.ACTIVE : State.STANDBY;
        },
        id(),
        state == RETIRED
            ? Optional.of(Instant.ofEpochSecond(retiredEpochSecond))
            : Optional.empty());
  }

  void retire(Instant now) {
    if (state == IN_USE) {
      state = RETIRED;
      retiredEpochSecond = now.getEpochSecond();
    }
  }

  void restore() {
    if (state == RETIRED) {
      state = IN_USE;
      retiredEpochSecond = 0;
      restorations++;
    }
  }

  void destroy() {
    state = DESTROYED;
    wrapper.close();
  }

  /** Whether changes to {@code known} could have led here. */
  boolean descendsFrom(MasterKey known) {
    if (!id.equals(known.id) || restorations < known.restorations) {
      return false;
    }
    return state == DESTROYED
        || (known.state != DESTROYED
            && MessageDigest.isEqual(known.key, key)
            && (state == RETIRED || known.state == IN_USE || restorations > known.restorations));
  }

  @Override
  public void close() {
    wrapper.close();
  }
}
