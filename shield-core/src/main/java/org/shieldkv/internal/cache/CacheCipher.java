package org.shieldkv.internal.cache;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.internal.keyring.Checksum;

/**
 * Seals the cache's files, as {@code docs/design/formats/keys.md} lays them out. Each names its own
 * salt, so none is lost with another. Thread-safe.
 */
final class CacheCipher implements AutoCloseable {
  static final int MAX_FILE_BYTES = 1024;

  private static final int VERSION = 1;
  private static final int SALT_BYTES = 16;
  private static final int SALT_AT = Short.BYTES + 3 * Integer.BYTES;
  private static final int NONCE_AT = SALT_AT + SALT_BYTES;
  private static final int BODY_AT = NONCE_AT + Aead.NONCE_BYTES;
  private static final int OVERHEAD_BYTES = BODY_AT + Aead.TAG_BYTES + Checksum.BYTES;

  /** A cache gets another salt only when it is rebuilt, and each costs a run of Argon2id. */
  private static final int MAX_SALTS = 8;

  private final byte[] passphrase;

  /** By the bytes before a file's nonce. */
  private final Map<ByteBuffer, byte[]> keys = new HashMap<>();

  private byte[] current;
  private boolean closed;

  /** Takes over {@code passphrase}. Until {@link #follow}, it seals under a new salt. */
  CacheCipher(byte[] passphrase, Argon2Cost cost) {
    this.passphrase = passphrase;
    this.current = new byte[NONCE_AT];
    ByteBuffer out = ByteBuffer.wrap(current).order(LITTLE_ENDIAN).putShort((short) VERSION);
    out.putInt(cost.memoryKib()).putInt(cost.passes()).putInt(cost.lanes());
    out.put(Entropy.bytes(SALT_BYTES));
  }

  static boolean isOfThisVersion(byte[] intact) {
    return ByteBuffer.wrap(intact).order(LITTLE_ENDIAN).getShort() == VERSION;
  }

  /** From now on seals under the salt of {@code file}, which has been opened. */
  synchronized void follow(byte[] file) {
    current = Arrays.copyOf(file, NONCE_AT);
  }

  /** Seals {@code body} so that it opens only for the same {@code purpose}. */
  synchronized byte[] seal(String purpose, byte[] body) {
    byte[] file = Arrays.copyOf(current, OVERHEAD_BYTES + body.length);
    byte[] nonce = Entropy.bytes(Aead.NONCE_BYTES);
    System.arraycopy(nonce, 0, file, NONCE_AT, nonce.length);
    try (Aead aead = newCipher(current)) {
      aead.seal(nonce, associated(file, purpose), body, 0, body.length, file, BODY_AT);
    }
    return Checksum.putInto(file);
  }

  /** Returns the body, which the caller wipes, or null if the file does not open. */
  synchronized byte @Nullable [] open(String purpose, byte[] file) {
    if (file.length < OVERHEAD_BYTES || !Checksum.holds(file) || !isOfThisVersion(file)) {
      return null;
    }
    byte[] start = Arrays.copyOf(file, NONCE_AT);
    if (!costOf(start).isWithinLimits()
        || (keys.size() >= MAX_SALTS && !keys.containsKey(ByteBuffer.wrap(start)))) {
      return null;
    }
    byte[] body = new byte[file.length - OVERHEAD_BYTES];
    byte[] nonce = Arrays.copyOfRange(file, NONCE_AT, BODY_AT);
    try (Aead aead = newCipher(start)) {
      return aead.open(nonce, associated(file, purpose), file, BODY_AT, body.length, body)
          ? body
          : null;
    }
  }

  /** A value for {@code message} that only the holders of this cache and its passphrase know. */
  synchronized byte[] receipt(byte[] message) {
    return Sha256.hkdf(keyFor(current), message, "shield 1 cache receipt", Sha256.BYTES);
  }

  @Override
  public synchronized void close() {
    closed = true;
    Arrays.fill(passphrase, (byte) 0);
    keys.values().forEach(key -> Arrays.fill(key, (byte) 0));
  }

  private Aead newCipher(byte[] start) {
    byte[] key = Sha256.hkdf(keyFor(start), new byte[0], "shield 1 cache seal", Aead.KEY_BYTES);
    try {
      return new Aead(Cipher.AES_256_GCM, key);
    } finally {
      Arrays.fill(key, (byte) 0);
    }
  }

  private byte[] keyFor(byte[] start) {
    if (closed) {
      throw new ShieldException(Reason.CLOSED, "The key cache was used after it was closed");
    }
    return keys.computeIfAbsent(
        ByteBuffer.wrap(start),
        unused -> costOf(start).derive(passphrase, Arrays.copyOfRange(start, SALT_AT, NONCE_AT)));
  }

  private static Argon2Cost costOf(byte[] start) {
    ByteBuffer in = ByteBuffer.wrap(start).order(LITTLE_ENDIAN).position(Short.BYTES);
    return new Argon2Cost(in.getInt(), in.getInt(), in.getInt());
  }

  private static byte[] associated(byte[] file, String purpose) {
    byte[] text = purpose.getBytes(UTF_8);
    return ByteBuffer.allocate(BODY_AT + text.length).put(file, 0, BODY_AT).put(text).array();
  }
}
