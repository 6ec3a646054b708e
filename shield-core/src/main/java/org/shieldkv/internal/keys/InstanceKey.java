package org.shieldkv.internal.keys;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.OptionalLong;
import java.util.function.Function;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** Wraps data keys under one key that the user holds. Only a key derived from it is kept. */
final class InstanceKey implements KeySource {
  private final KeyOrigin origin;
  private final byte[] wrappingKey;
  private boolean closed;

  /** Wipes {@code key}. */
  InstanceKey(byte[] key) {
    byte[] noSalt = {};
    byte[] instance = Sha256.hkdf(key, noSalt, "shield 1 instance id", KeyOrigin.INSTANCE_BYTES);
    this.origin =
        new KeyOrigin(
            KeyOrigin.INSTANCE_KEY, HexFormat.of().formatHex(instance), OptionalLong.empty());
    this.wrappingKey = Sha256.hkdf(key, noSalt, "shield 1 instance wrap", Aead.KEY_BYTES);
    Arrays.fill(key, (byte) 0);
  }

  String id() {
    return origin.instance();
  }

  @Override
  public DataKey issue(String store) {
    return withKey(key -> KeyWrap.issue(origin, key, store));
  }

  @Override
  public DataKey resolve(String store, KeyId id) {
    return withKey(
        key -> KeyWrap.resolve(KeyWrap.requireFrom(id, origin.type(), id()), key, store, id));
  }

  @Override
  public synchronized void close() {
    closed = true;
    Arrays.fill(wrappingKey, (byte) 0);
  }

  /** Lends a copy, so that a racing close can never have a key wrapped under zeros. */
  private DataKey withKey(Function<byte[], DataKey> action) {
    byte[] copy;
    synchronized (this) {
      if (closed) {
        throw new ShieldException(Reason.CLOSED, "The instance key was used after it was closed");
      }
      copy = wrappingKey.clone();
    }
    try {
      return action.apply(copy);
    } finally {
      Arrays.fill(copy, (byte) 0);
    }
  }
}
