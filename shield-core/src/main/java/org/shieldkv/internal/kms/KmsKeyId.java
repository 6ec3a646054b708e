package org.shieldkv.internal.kms;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyWrap;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;

/**
 * A seed as the KMS encrypted it, and the key and id that come of it.
 *
 * <p>The KMS wraps without a tag, so a changed id would give a related seed. The seed is therefore
 * never used as a key: the key, and a check that ends the id, are derived from it together with the
 * rest of the id and the store.
 *
 * @param body the id without its check
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record KmsKeyId(byte[] body) {
  static final int SEED_BYTES = 32;
  static final int IV_BYTES = 16;
  static final int MAX_VERSION_NAME_BYTES = 300;

  private static final int CHECK_BYTES = 16;
  private static final int SEED_AT = KeyOrigin.VERSIONED_PREFIX_BYTES + IV_BYTES;
  private static final int NAME_AT = SEED_AT + SEED_BYTES;
  private static final Pattern NUMBERED = Pattern.compile(".*@(\\d{1,9})");

  static KmsKeyId of(String keyName, String versionName, byte[] iv, byte[] encryptedSeed) {
    byte[] name = versionName.getBytes(UTF_8);
    if (encryptedSeed.length != SEED_BYTES
        || iv.length != IV_BYTES
        || name.length > MAX_VERSION_NAME_BYTES) {
      throw new ShieldException(
          Reason.SETTINGS,
          "KMS key %s is not a 256-bit AES key; make one with: hadoop key create NAME -size 256"
              .formatted(Printable.of(keyName)));
    }
    // Hadoop and Ranger number their versions. Of other names, only that they differ matters.
    Matcher numbered = NUMBERED.matcher(versionName);
    long version =
        numbered.matches()
            ? Long.parseLong(numbered.group(1))
            : Integer.toUnsignedLong(ByteBuffer.wrap(Sha256.digest(name)).getInt());
    byte[] prefix =
        new KeyOrigin(KeyOrigin.KMS, instanceOf(keyName), OptionalLong.of(version)).prefix();
    ByteBuffer body = ByteBuffer.allocate(NAME_AT + name.length);
    return new KmsKeyId(body.put(prefix).put(iv).put(encryptedSeed).put(name).array());
  }

  static KmsKeyId parse(String keyName, KeyId id) {
    KeyWrap.requireFrom(id, KeyOrigin.KMS, instanceOf(keyName));
    byte[] bytes = id.toBytes();
    if (bytes.length <= NAME_AT + CHECK_BYTES) {
      throw KeyWrap.malformed(id);
    }
    KmsKeyId parsed = new KmsKeyId(Arrays.copyOf(bytes, bytes.length - CHECK_BYTES));
    // The name goes into a URL, and comes from untrusted storage.
    if (!parsed.versionName().matches(Pattern.quote(keyName) + "@\\d{1,9}|[\\w-]+")) {
      throw new ShieldException(
          Reason.KEY, "The id of key " + id + " was altered: it names no version of the KMS key");
    }
    return parsed;
  }

  String versionName() {
    return new String(body, NAME_AT, body.length - NAME_AT, UTF_8);
  }

  byte[] iv() {
    return Arrays.copyOfRange(body, KeyOrigin.VERSIONED_PREFIX_BYTES, SEED_AT);
  }

  byte[] encryptedSeed() {
    return Arrays.copyOfRange(body, SEED_AT, NAME_AT);
  }

  /** Wipes {@code seed}. */
  DataKey derive(byte[] seed, String store) {
    byte[] name = store.getBytes(UTF_8);
    ByteBuffer salt = ByteBuffer.allocate(1 + name.length + body.length);
    salt.put((byte) name.length).put(name).put(body);
    byte[] secret = Sha256.hkdf(seed, salt.array(), "shield 1 kms key", DataKey.BYTES);
    byte[] check = Sha256.hkdf(seed, salt.array(), "shield 1 kms check", CHECK_BYTES);
    try {
      byte[] id = ByteBuffer.allocate(body.length + CHECK_BYTES).put(body).put(check).array();
      return new DataKey(KeyId.of(id), secret);
    } finally {
      Arrays.fill(seed, (byte) 0);
      Arrays.fill(secret, (byte) 0);
    }
  }

  /** Like {@link #derive}, and refuses unless the outcome has the id {@code expected}. */
  DataKey confirm(byte[] seed, String store, KeyId expected) {
    DataKey key = derive(seed, store);
    if (!MessageDigest.isEqual(key.id().toBytes(), expected.toBytes())) {
      key.close();
      throw new ShieldException(
          Reason.KEY,
          "Key %s was not issued by this KMS for store \"%s\", or its id was altered; check shield.store"
              .formatted(expected, Printable.of(store)));
    }
    return key;
  }

  private static String instanceOf(String keyName) {
    return Sha256.hex(keyName, KeyOrigin.INSTANCE_BYTES);
  }
}
