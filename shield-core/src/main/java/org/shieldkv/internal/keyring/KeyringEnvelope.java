package org.shieldkv.internal.keyring;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.text.Text;

/**
 * The keyring's file as {@code docs/design/formats/keys.md} lays it out: armour, parameters and
 * ciphertext.
 */
final class KeyringEnvelope {
  /** The format that this release writes. */
  static final int FORMAT = 2;

  private static final String LABEL = "SHIELD KEYRING";
  private static final String BEGIN = "-----BEGIN " + LABEL + "-----";
  private static final String END = "-----END " + LABEL + "-----";

  /** Format 2 lists the holders of the body's key. A passphrase is the one kind so far. */
  private static final int COUNT_AT = Short.BYTES;

  private static final int KIND_AT = COUNT_AT + 1;
  private static final byte PASSPHRASE = 1;
  private static final int HOLDER_AT = KIND_AT + 1 + Short.BYTES;
  private static final int COST_BYTES = 3 * Integer.BYTES;
  private static final int PARAMETER_BYTES = COST_BYTES + PassphraseKey.SALT_BYTES;
  private static final int SEALING_BYTES = Aead.NONCE_BYTES + Aead.TAG_BYTES;
  private static final int HOLDER_BYTES = PARAMETER_BYTES + SEALING_BYTES + Aead.KEY_BYTES;
  private static final int BODY_AT = HOLDER_AT + HOLDER_BYTES;

  private final String name;
  private final byte[] bytes;
  private final int format;

  private KeyringEnvelope(String name, byte[] bytes) {
    this.name = name;
    this.bytes = bytes;
    this.format = Short.toUnsignedInt(at(0).getShort());
  }

  /** Checks all that can be checked without the passphrase. Messages start with {@code name}. */
  static KeyringEnvelope parse(String name, byte[] file) {
    byte[] bytes = removeArmour(name, file);
    if (!Checksum.holds(bytes)) {
      throw damaged(name, "its checksum does not hold");
    }
    KeyringEnvelope envelope = new KeyringEnvelope(name, bytes);
    envelope.requireKnownLayout();
    if (!envelope.cost().isWithinLimits()) {
      throw damaged(name, "its Argon2id parameters are out of range");
    }
    return envelope;
  }

  /** Returns the text of a file that holds {@code contents}, under a fresh key. */
  static byte[] seal(KeyringContents contents, PassphraseKey key) {
    byte[] body = contents.encode();
    byte[] bodyKey = Entropy.bytes(Aead.KEY_BYTES);
    byte[] bytes = new byte[BODY_AT + SEALING_BYTES + body.length + Checksum.BYTES];
    Argon2Cost cost = key.cost();
    ByteBuffer out = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).putShort((short) FORMAT);
    out.put((byte) 1).put(PASSPHRASE).putShort((short) HOLDER_BYTES);
    out.putInt(cost.memoryKib()).putInt(cost.passes()).putInt(cost.lanes()).put(key.salt());
    try (Aead outer = key.newCipher();
        Aead inner = new Aead(Cipher.AES_256_GCM, bodyKey)) {
      sealAt(bytes, KIND_AT, out.position(), outer, bodyKey);
      sealAt(bytes, 0, BODY_AT, inner, body);
    } finally {
      Arrays.fill(body, (byte) 0);
      Arrays.fill(bodyKey, (byte) 0);
    }
    return Pem.encode(LABEL, Checksum.putInto(bytes));
  }

  Argon2Cost cost() {
    ByteBuffer in = at(parametersAt());
    return new Argon2Cost(in.getInt(), in.getInt(), in.getInt());
  }

  byte[] salt() {
    return Arrays.copyOfRange(bytes, parametersAt() + COST_BYTES, parametersAt() + PARAMETER_BYTES);
  }

  /** Returns null if {@code key} is not the one. */
  @Nullable KeyringContents open(PassphraseKey key) {
    byte[] body = new byte[bytes.length - bodyAt() - SEALING_BYTES - Checksum.BYTES];
    try (Aead outer = key.newCipher()) {
      boolean opens = format == 1 ? openAt(0, bodyAt(), outer, body) : openBody(outer, body);
      return opens ? KeyringContents.decode(body, format) : null;
    } catch (IllegalArgumentException e) {
      throw damaged(name, "its contents are malformed");
    } finally {
      Arrays.fill(body, (byte) 0);
    }
  }

  private boolean openBody(Aead outer, byte[] body) {
    byte[] bodyKey = new byte[Aead.KEY_BYTES];
    try {
      if (!openAt(KIND_AT, HOLDER_AT + PARAMETER_BYTES, outer, bodyKey)) {
        return false;
      }
      try (Aead inner = new Aead(Cipher.AES_256_GCM, bodyKey)) {
        if (!openAt(0, BODY_AT, inner, body)) {
          throw damaged(name, "its contents were altered");
        }
        return true;
      }
    } finally {
      Arrays.fill(bodyKey, (byte) 0);
    }
  }

  private void requireKnownLayout() {
    if (format != 1 && format != FORMAT) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          name + " has format " + format + ", which a newer SHIELD wrote; upgrade SHIELD");
    }
    // A change would drop a holder that this release does not know.
    if (format == FORMAT && (bytes[COUNT_AT] != 1 || bytes[KIND_AT] != PASSPHRASE)) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          name + " is sealed to something other than one passphrase; upgrade SHIELD");
    }
    if (bytes.length < bodyAt() + SEALING_BYTES + Checksum.BYTES) {
      throw damaged(name, "it is too short");
    }
    if (format == FORMAT && at(KIND_AT + 1).getShort() != HOLDER_BYTES) {
      throw damaged(name, "its header is malformed");
    }
  }

  private int parametersAt() {
    return format == 1 ? Short.BYTES : HOLDER_AT;
  }

  private int bodyAt() {
    return format == 1 ? Short.BYTES + PARAMETER_BYTES : BODY_AT;
  }

  private ByteBuffer at(int position) {
    return ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).position(position);
  }

  /** Writes a nonce and the ciphertext. All from {@code from} through the nonce is associated. */
  private static void sealAt(byte[] bytes, int from, int nonceAt, Aead aead, byte[] content) {
    byte[] nonce = Entropy.bytes(Aead.NONCE_BYTES);
    System.arraycopy(nonce, 0, bytes, nonceAt, nonce.length);
    int start = nonceAt + nonce.length;
    aead.seal(
        nonce, Arrays.copyOfRange(bytes, from, start), content, 0, content.length, bytes, start);
  }

  private boolean openAt(int from, int nonceAt, Aead aead, byte[] content) {
    int start = nonceAt + Aead.NONCE_BYTES;
    byte[] nonce = Arrays.copyOfRange(bytes, nonceAt, start);
    return aead.open(
        nonce, Arrays.copyOfRange(bytes, from, start), bytes, start, content.length, content);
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
    try {
      return Pem.decodeBody(text.substring(begin + BEGIN.length(), end));
    } catch (IllegalArgumentException e) {
      throw damaged(name, "it is not valid base64");
    }
  }

  private static ShieldException damaged(String name, String problem) {
    return new ShieldException(
        Reason.DAMAGED, name + " is damaged: " + problem + ". Restore it from a backup");
  }
}
