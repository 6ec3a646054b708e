package org.shieldkv.internal.keysource;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.OptionalLong;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyWrap;
import org.shieldkv.internal.keys.WrappingKey;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** Wraps data keys under one key that the user holds. Only a key derived from it is kept. */
final class InstanceKey implements KeySource {
  private final KeyOrigin origin;
  private final WrappingKey wrappingKey;

  /** Wipes {@code key}. */
  InstanceKey(byte[] key) {
    byte[] noSalt = {};
    byte[] instance = Sha256.hkdf(key, noSalt, "shield 1 instance id", KeyOrigin.INSTANCE_BYTES);
    this.origin =
        new KeyOrigin(
            KeyOrigin.INSTANCE_KEY, HexFormat.of().formatHex(instance), OptionalLong.empty());
    this.wrappingKey =
        new WrappingKey(Sha256.hkdf(key, noSalt, "shield 1 instance wrap", Aead.KEY_BYTES));
    Arrays.fill(key, (byte) 0);
  }

  String id() {
    return origin.instance();
  }

  @Override
  public DataKey issue(String store) {
    return KeyWrap.issue(origin, wrappingKey, store);
  }

  @Override
  public DataKey resolve(String store, KeyId id) {
    return KeyWrap.resolve(KeyWrap.requireFrom(id, origin.type(), id()), wrappingKey, store, id);
  }

  @Override
  public void close() {
    wrappingKey.close();
  }
}
