package org.shieldkv.internal.keyring;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.text.Text;

/**
 * The keyring's file as {@code docs/key-formats.md} lays it out: armour, parameters and ciphertext.
 */
final class KeyringEnvelope {
  private static final String BEGIN = "-----BEGIN SHIELD KEYRING-----";
  private static final String END = "-----END SHIELD KEYRING-----";
  private static final int LINE_CHARS = 64;
  private static final int VERSION = 1;
  private static final int COST_AT = 2;
  private static final int SALT_AT = COST_AT + 3 * Integer.BYTES;
  private static final int NONCE_AT = SALT_AT + PassphraseKey.SALT_BYTES;
  private static final int BODY_AT = NONCE_AT + Aead.NONCE_BYTES;
  private static final int CHECKSUM_BYTES = 8;
  private static final int OVERHEAD_BYTES = BODY_AT + Aead.TAG_BYTES + CHECKSUM_BYTES;

  private final String name;
  private final byte[] bytes;

  private KeyringEnvelope(String name, byte[] bytes) {
    this.name = name;
    this.bytes = bytes;
  }

  /** Checks all that can be checked without the passphrase. Messages start with {@code name}. */
  static KeyringEnvelope parse(String name, byte[] file) {
    byte[] bytes = removeArmour(name, file);
    int checked = bytes.length - CHECKSUM_BYTES;
    if (checked < COST_AT
        || !Arrays.equals(
            Sha256.digest(bytes, checked), 0, CHECKSUM_BYTES, bytes, checked, bytes.length)) {
      throw damaged(name, "its checksum does not hold");
    }
    int version = Short.toUnsignedInt(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getShort());
    if (version != VERSION) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          name + " has format " + version + ", which a newer SHIELD wrote; upgrade SHIELD");
    }
    KeyringEnvelope envelope = new KeyringEnvelope(name, bytes);
    if (bytes.length < OVERHEAD_BYTES) {
      throw damaged(name, "it is too short");
    }
    if (!envelope.cost().isWithinLimits()) {
      throw damaged(name, "its Argon2id parameters are out of range");
    }
    return envelope;
  }

  /** Returns the text of a file that holds {@code contents}, under a fresh nonce. */
  static byte[] seal(KeyringContents contents, PassphraseKey key) {
    byte[] body = contents.encode();
    byte[] bytes = new byte[OVERHEAD_BYTES + body.length];
    byte[] nonce = Entropy.bytes(Aead.NONCE_BYTES);
    Argon2Cost cost = key.cost();
    ByteBuffer out = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).putShort((short) VERSION);
    out.putInt(cost.memoryKib()).putInt(cost.passes()).putInt(cost.lanes());
    out.put(key.salt()).put(nonce);
    try (Aead aead = key.newCipher()) {
      aead.seal(nonce, Arrays.copyOf(bytes, BODY_AT), body, 0, body.length, bytes, BODY_AT);
    } finally {
      Arrays.fill(body, (byte) 0);
    }
    int checked = bytes.length - CHECKSUM_BYTES;
    out.put(checked, Sha256.digest(bytes, checked), 0, CHECKSUM_BYTES);
    String base64 = Base64.getMimeEncoder(LINE_CHARS, new byte[] {'\n'}).encodeToString(bytes);
    return (BEGIN + "\n" + base64 + "\n" + END + "\n").getBytes(US_ASCII);
  }

  Argon2Cost cost() {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).position(COST_AT);
    return new Argon2Cost(in.getInt(), in.getInt(), in.getInt());
  }

  byte[] salt() {
    return Arrays.copyOfRange(bytes, SALT_AT, NONCE_AT);
  }

  /** Returns null if {@code key} is not the one. */
  @Nullable KeyringContents open(PassphraseKey key) {
    byte[] body = new byte[bytes.length - OVERHEAD_BYTES];
    byte[] nonce = Arrays.copyOfRange(bytes, NONCE_AT, BODY_AT);
    try (Aead aead = key.newCipher()) {
      return aead.open(nonce, Arrays.copyOf(bytes, BODY_AT), bytes, BODY_AT, body.length, body)
          ? KeyringContents.decode(body)
          : null;
    } catch (IllegalArgumentException e) {
      throw damaged(name, "its contents are malformed");
    } finally {
      Arrays.fill(body, (byte) 0);
    }
  }

  private static byte[] removeArmour(String name, byte[] file) {
    char[] chars = Text.decode(file);
    String text = chars == null ? new String(file, US_ASCII) : new String(chars);
    int begin = text.indexOf(BEGIN);
    if (begin < 0) {
      throw new ShieldException(
          Reason.DAMAGED,
          "%s is damaged or is not a keyring: it lacks the line %s. Check shield.keyring"
              .formatted(name, BEGIN));
    }
    int end = text.indexOf(END, begin + BEGIN.length());
    if (end < 0) {
      throw damaged(name, "its end is missing");
    }
    if (text.indexOf(BEGIN, end) >= 0) {
      throw damaged(name, "it holds more than one keyring");
    }
    StringBuilder base64 = new StringBuilder();
    for (int i = begin + BEGIN.length(); i < end; i++) {
      if (!Text.isSpace(text.charAt(i))) {
        base64.append(text.charAt(i));
      }
    }
    try {
      return Base64.getDecoder().decode(base64.toString());
    } catch (IllegalArgumentException e) {
      throw damaged(name, "it is not valid base64");
    }
  }

  private static ShieldException damaged(String name, String problem) {
    return new ShieldException(
        Reason.DAMAGED, name + " is damaged: " + problem + ". Restore it from a backup");
  }
}
