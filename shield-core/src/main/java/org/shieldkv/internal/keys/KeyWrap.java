package org.shieldkv.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bouncycastle.util.Arrays.concatenate;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;

/**
 * Key ids that carry their own data key, wrapped. Every byte of an id is authenticated and its
 * master version fixes its length, so a revoked key cannot come back under another fingerprint.
 */
public final class KeyWrap {
  private static final byte[] NO_NOTE = {};

  private KeyWrap() {}

  public static DataKey issue(KeyOrigin origin, WrappingKey wrappingKey, String store) {
    return issue(origin, wrappingKey, store, NO_NOTE);
  }

  /** Wraps {@code note} after the key. All ids of one type have notes of one length. */
  public static DataKey issue(
      KeyOrigin origin, WrappingKey wrappingKey, String store, byte[] note) {
    byte[] prefix = origin.prefix();
    byte[] nonce = Entropy.bytes(Aead.NONCE_BYTES);
    byte[] id = Arrays.copyOf(concatenate(prefix, nonce), idLength(prefix.length, note.length));
    byte[] secret = Entropy.bytes(DataKey.BYTES);
    byte[] body = concatenate(secret, note);
    try {
      return wrappingKey.use(
          aead -> {
            int wrappedAt = prefix.length + nonce.length;
            aead.seal(nonce, associated(prefix, store), body, 0, body.length, id, wrappedAt);
            return new DataKey(KeyId.of(id), secret);
          });
    } finally {
      Arrays.fill(secret, (byte) 0);
      Arrays.fill(body, (byte) 0);
    }
  }

  /** Unwraps an id that the caller has found to be of {@code origin}. */
  public static DataKey resolve(KeyOrigin origin, WrappingKey wrappingKey, String store, KeyId id) {
    return resolve(origin, wrappingKey, store, id, NO_NOTE);
  }

  /** Also fills {@code note}. */
  public static DataKey resolve(
      KeyOrigin origin, WrappingKey wrappingKey, String store, KeyId id, byte[] note) {
    byte[] bytes = id.toBytes();
    byte[] prefix = Arrays.copyOf(bytes, origin.prefixBytes());
    if (bytes.length != idLength(prefix.length, note.length)) {
      throw malformed(id);
    }
    int wrappedAt = prefix.length + Aead.NONCE_BYTES;
    byte[] nonce = Arrays.copyOfRange(bytes, prefix.length, wrappedAt);
    byte[] associated = associated(prefix, store);
    byte[] body = new byte[DataKey.BYTES + note.length];
    byte[] secret = new byte[DataKey.BYTES];
    try {
      if (!wrappingKey.use(
          aead -> aead.open(nonce, associated, bytes, wrappedAt, body.length, body))) {
        String fork =
            origin.masterVersion().isPresent() && origin.masterId().isEmpty()
                ? ", and that copies of the %s were not rotated separately"
                    .formatted(origin.typeName())
                : "";
        throw new ShieldException(
            Reason.KEY,
            "Key %s was not issued for store \"%s\", or its id was altered; check shield.store%s"
                .formatted(id, Printable.of(store), fork));
      }
      ByteBuffer.wrap(body).get(secret).get(note);
      return new DataKey(id, secret);
    } finally {
      Arrays.fill(secret, (byte) 0);
      Arrays.fill(body, (byte) 0);
    }
  }

  /** Returns the origin of {@code id}, having checked that it is the given source. */
  public static KeyOrigin requireFrom(KeyId id, int type, String instance) {
    KeyOrigin origin = KeyOrigin.of(id);
    if (origin.isFrom(type, instance)) {
      return origin;
    }
    String name = KeyOrigin.nameOf(type);
    throw new ShieldException(
        Reason.KEY,
        "Key %s was issued by another %s (%s), not by %s %s; configure the source that issued it"
            .formatted(
                id, origin.type() == type ? name : "type of source", origin, name, instance));
  }

  public static ShieldException malformed(KeyId id) {
    return new ShieldException(
        Reason.KEY, "The id of key " + id + " was altered: it has the wrong length");
  }

  static int idLength(int prefixBytes, int noteBytes) {
    return prefixBytes + Aead.NONCE_BYTES + DataKey.BYTES + noteBytes + Aead.TAG_BYTES;
  }

  private static byte[] associated(byte[] prefix, String store) {
    return concatenate(prefix, store.getBytes(UTF_8));
  }
}
