package org.shieldkv.internal.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.KeyId;

/** The first bytes of a file. Until a key has unlocked it, what a header says is only a claim. */
public final class FileHeader {
  public static final int BYTES = 1024;

  static final int SALT_BYTES = 32;

  /** The start of the salt is the file's id. */
  static final int ID_BYTES = 16;

  public static final int PINNED_VERSION = 2;

  private static final byte[] MAGIC = {(byte) 0x89, 'S', 'H', 'I', 'E', 'L', 'D', '\n'};
  private static final List<Cipher> CIPHERS = List.of(Cipher.AES_256_GCM, Cipher.CHACHA20_POLY1305);
  private static final List<Layout> LAYOUTS = List.of(Layout.CHUNKED, Layout.LOG);
  private static final int MAX_STORE_BYTES = 128;
  private static final int MAX_NAME_BYTES = 255;

  private static final int VERSION_AT = 8;
  private static final int CIPHER_AT = 10;
  private static final int LAYOUT_AT = 11;
  private static final int STORE_LENGTH_AT = 12;
  private static final int NAME_LENGTH_AT = 13;
  private static final int KEY_ID_LENGTH_AT = 14;
  private static final int SALT_AT = 16;
  private static final int STORE_AT = 48;
  private static final int NAME_AT = 176;
  private static final int KEY_ID_AT = 432;
  private static final int TOKEN_AT = 944;
  private static final int HMAC_AT = 988;
  private static final int CHECKSUM_AT = 1020;
  private static final int HALF = BYTES / 2;

  private final byte[] bytes;

  private FileHeader(byte[] bytes) {
    this.bytes = bytes;
  }

  static FileHeader create(
      NewFile file, Layout layout, KeyId id, byte[] salt, byte[] sealedToken, byte[] headerKey) {
    byte[] store = field(file.store(), "store name", MAX_STORE_BYTES);
    byte[] name = field(new FileName(file.path()).base(), "file name", MAX_NAME_BYTES);
    byte[] keyId = id.toBytes();
    byte[] bytes = new byte[BYTES];
    ByteBuffer out = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    out.put(MAGIC).putShort((short) file.version());
    out.put((byte) (CIPHERS.indexOf(file.cipher()) + 1)).put((byte) (LAYOUTS.indexOf(layout) + 1));
    out.put((byte) store.length).put((byte) name.length).putShort((short) keyId.length);
    out.put(SALT_AT, salt).put(STORE_AT, store).put(NAME_AT, name).put(KEY_ID_AT, keyId);
    out.put(TOKEN_AT, sealedToken);
    out.put(HMAC_AT, Sha256.hmac(headerKey, bytes, HMAC_AT));
    out.put(CHECKSUM_AT, Sha256.digest(bytes, CHECKSUM_AT), 0, BYTES - CHECKSUM_AT);
    return new FileHeader(bytes);
  }

  /** Whether {@code start}, the first 1,024 bytes or all that there are, is what a crash leaves. */
  static boolean isUnfinished(byte[] start) {
    return Frames.isZero(start, 0, Math.min(start.length, HALF))
        || (startsLikeMagic(start) && (start.length < BYTES || Frames.isZero(start, HALF, BYTES)));
  }

  static boolean startsLikeMagic(byte[] start) {
    int compared = Math.min(start.length, MAGIC.length);
    return Arrays.equals(start, 0, compared, MAGIC, 0, compared);
  }

  /** Makes the checks that need no key, on a {@code start} that is not unfinished. */
  static FileHeader parse(FileName name, byte[] start) {
    FileHeader header = new FileHeader(Arrays.copyOf(start, BYTES));
    System.arraycopy(MAGIC, 0, header.bytes, 0, MAGIC.length);
    boolean checksumHolds = start.length == BYTES && header.checksumHolds();
    if (!Arrays.equals(Arrays.copyOf(start, MAGIC.length), MAGIC)) {
      if (checksumHolds) {
        throw new DamageException(name, 0, "the magic in its header was changed");
      }
      // Only CURRENT speaks for a whole database. Encrypting any other file would vouch for it.
      throw new ShieldException(
          Reason.PLAINTEXT,
          name
              + " is not encrypted; "
              + (name.base().equals("CURRENT")
                  ? "if this is an unencrypted database that you trust, run 'shield encrypt' on it or set shield.plaintext=read"
                  : "if it is yours, or a migration is unfinished, set shield.plaintext=read. Otherwise somebody has put it there"));
    }
    if (!checksumHolds) {
      throw new DamageException(name, 0, "its header's checksum does not hold");
    }
    requireKnown(name, "format version", header.version(), PINNED_VERSION);
    requireKnown(name, "cipher", header.u8(CIPHER_AT), CIPHERS.size());
    requireKnown(name, "layout", header.u8(LAYOUT_AT), LAYOUTS.size());
    if (!inRange(header.u8(STORE_LENGTH_AT), MAX_STORE_BYTES)
        || !inRange(header.u8(NAME_LENGTH_AT), MAX_NAME_BYTES)
        || !inRange(header.u16(KEY_ID_LENGTH_AT), KeyId.MAX_BYTES)) {
      throw new DamageException(name, 0, "a length in its header is out of range");
    }
    return header;
  }

  public int version() {
    return u16(VERSION_AT);
  }

  public Cipher cipher() {
    return CIPHERS.get(u8(CIPHER_AT) - 1);
  }

  public Layout layout() {
    return LAYOUTS.get(u8(LAYOUT_AT) - 1);
  }

  /** The store's name. It comes from storage, so escape it before showing it. */
  public String store() {
    return new String(bytes, STORE_AT, u8(STORE_LENGTH_AT), UTF_8);
  }

  /** The base name at creation. It comes from storage, so escape it before showing it. */
  public String name() {
    return new String(bytes, NAME_AT, u8(NAME_LENGTH_AT), UTF_8);
  }

  public KeyId keyId() {
    return KeyId.of(Arrays.copyOfRange(bytes, KEY_ID_AT, KEY_ID_AT + u16(KEY_ID_LENGTH_AT)));
  }

  public boolean inheritsToken() {
    return sealedToken().isPresent();
  }

  /** Whether this file claims to be {@code other}, rewritten under a new key. */
  public boolean isCopyOf(FileHeader other) {
    int idEnd = SALT_AT + ID_BYTES;
    return Arrays.equals(bytes, SALT_AT, idEnd, other.bytes, SALT_AT, idEnd)
        && !Arrays.equals(bytes, other.bytes);
  }

  byte[] toBytes() {
    return bytes.clone();
  }

  /** Empty unless the file has inherited its token. */
  Optional<byte[]> sealedToken() {
    return Optional.of(Arrays.copyOfRange(bytes, TOKEN_AT, TOKEN_AT + Token.BYTES + Aead.TAG_BYTES))
        .filter(stored -> !Frames.isZero(stored, 0, stored.length));
  }

  byte[] salt() {
    return Arrays.copyOfRange(bytes, SALT_AT, SALT_AT + SALT_BYTES);
  }

  /** What a log's first mark holds in place of the tag before it. */
  byte[] firstTag() {
    return Arrays.copyOfRange(bytes, HMAC_AT, HMAC_AT + Aead.TAG_BYTES);
  }

  boolean isOfStore(String store) {
    byte[] name = store.getBytes(UTF_8);
    return Arrays.equals(bytes, STORE_AT, STORE_AT + u8(STORE_LENGTH_AT), name, 0, name.length);
  }

  boolean isAuthentic(byte[] headerKey) {
    return MessageDigest.isEqual(
        Sha256.hmac(headerKey, bytes, HMAC_AT), Arrays.copyOfRange(bytes, HMAC_AT, CHECKSUM_AT));
  }

  private boolean checksumHolds() {
    byte[] digest = Sha256.digest(bytes, CHECKSUM_AT);
    return Arrays.equals(digest, 0, BYTES - CHECKSUM_AT, bytes, CHECKSUM_AT, BYTES);
  }

  private int u8(int at) {
    return Byte.toUnsignedInt(bytes[at]);
  }

  private int u16(int at) {
    return u8(at) | u8(at + 1) << 8;
  }

  private static boolean inRange(int value, int max) {
    return value >= 1 && value <= max;
  }

  private static void requireKnown(FileName name, String what, int code, int newest) {
    if (!inRange(code, newest)) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          name + " has " + what + " " + code + ", which a newer SHIELD wrote; upgrade SHIELD");
    }
  }

  private static byte[] field(String text, String what, int maxBytes) {
    byte[] bytes = text.getBytes(UTF_8);
    if (!inRange(bytes.length, maxBytes)) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "The %s \"%s\" has %s bytes, and a header holds 1 to %s"
              .formatted(what, Printable.of(text), bytes.length, maxBytes));
    }
    return bytes;
  }
}
