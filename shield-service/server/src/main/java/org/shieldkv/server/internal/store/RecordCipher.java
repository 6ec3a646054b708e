package org.shieldkv.server.internal.store;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;

/**
 * Seals a value under a label's key, bound to the record's key: the key's number in four bytes, a
 * nonce, the ciphertext and the tag. For one thread.
 *
 * <p>Nonces count up from a random 96-bit start. With c instances and n records in all, two meet
 * with a chance of about cn/2^96, and no stored counter can be rolled back.
 */
final class RecordCipher {
  private static final int HEADER_BYTES = Integer.BYTES + Aead.NONCE_BYTES;
  private static final ThreadLocal<RecordCipher> OF_THREAD =
      ThreadLocal.withInitial(RecordCipher::new);

  private final Aead aead = new Aead(org.shieldkv.Cipher.AES_256_GCM, new byte[Aead.KEY_BYTES]);
  private final byte[] nonce = Entropy.bytes(Aead.NONCE_BYTES);

  private RecordCipher() {}

  static RecordCipher ofThisThread() {
    return OF_THREAD.get();
  }

  static int keyNumberOf(byte[] record) {
    if (record.length < HEADER_BYTES + Aead.TAG_BYTES) {
      throw damaged();
    }
    return ByteBuffer.wrap(record).getInt();
  }

  byte[] seal(Labels.Key key, byte[] recordKey, ByteString value) {
    for (int i = nonce.length - 1; i >= 0; i--) {
      if (++nonce[i] != 0) {
        break;
      }
    }
    byte[] record = new byte[HEADER_BYTES + value.size() + Aead.TAG_BYTES];
    ByteBuffer.wrap(record).putInt(key.number()).put(nonce);
    aead.rekey(key.secret());
    aead.seal(nonce, recordKey, value.toByteArray(), 0, value.size(), record, HEADER_BYTES);
    return record;
  }

  ByteString open(Labels.Key key, byte[] recordKey, byte[] record) {
    if (keyNumberOf(record) != key.number()) {
      throw damaged();
    }
    byte[] value = new byte[record.length - HEADER_BYTES - Aead.TAG_BYTES];
    aead.rekey(key.secret());
    if (!aead.open(
        Arrays.copyOfRange(record, Integer.BYTES, HEADER_BYTES),
        recordKey,
        record,
        HEADER_BYTES,
        value.length,
        value)) {
      throw damaged();
    }
    return UnsafeByteOperations.unsafeWrap(value);
  }

  private static ShieldException damaged() {
    return new ShieldException(
        Reason.DAMAGED, "A record fails authentication under its label's key");
  }
}
