package org.shieldkv.internal.keys;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.OptionalLong;
import org.shieldkv.keys.KeyId;

/**
 * What a key id says about where it came from. Reading it takes no secret, and so proves nothing.
 *
 * @param type the id's first byte
 * @param instance the next 16 bytes in hexadecimal, or as many as there are
 * @param masterVersion present in a well-formed id from a keyring
 */
public record KeyOrigin(int type, String instance, OptionalLong masterVersion) {
  public static final int KEYRING = 1;
  public static final int INSTANCE_KEY = 2;
  public static final int INSTANCE_BYTES = 16;

  private static final int FIRST_APPLICATION_TYPE = 128;
  private static final int VERSION_AT = 1 + INSTANCE_BYTES;
  private static final int KEYRING_PREFIX_BYTES = VERSION_AT + Integer.BYTES;

  /** Describes any id, however malformed. */
  public static KeyOrigin of(KeyId id) {
    byte[] bytes = id.toBytes();
    int type = Byte.toUnsignedInt(bytes[0]);
    OptionalLong version = OptionalLong.empty();
    if (type == KEYRING && bytes.length == KEYRING_PREFIX_BYTES + KeyWrap.SUFFIX_BYTES) {
      int number = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getInt(VERSION_AT);
      version = OptionalLong.of(Integer.toUnsignedLong(number));
    }
    return new KeyOrigin(
        type, HexFormat.of().formatHex(bytes, 1, Math.min(bytes.length, VERSION_AT)), version);
  }

  public static KeyOrigin keyring(String instance, long masterVersion) {
    return new KeyOrigin(KEYRING, instance, OptionalLong.of(masterVersion));
  }

  /** The kind of source, in words. */
  public String typeName() {
    return switch (type) {
      case KEYRING -> "keyring";
      case INSTANCE_KEY -> "instance key";
      default -> (type >= FIRST_APPLICATION_TYPE ? "application" : "unknown") + " source " + type;
    };
  }

  public boolean isFrom(int sourceType, String sourceInstance) {
    return type == sourceType && instance.equals(sourceInstance);
  }

  /** The bytes with which ids of this origin start. */
  byte[] prefix() {
    byte[] prefix = new byte[masterVersion.isPresent() ? KEYRING_PREFIX_BYTES : VERSION_AT];
    ByteBuffer out = ByteBuffer.wrap(prefix).order(LITTLE_ENDIAN);
    out.put((byte) type).put(HexFormat.of().parseHex(instance));
    masterVersion.ifPresent(version -> out.putInt((int) version));
    return prefix;
  }

  @Override
  public String toString() {
    return typeName() + " " + instance;
  }
}
