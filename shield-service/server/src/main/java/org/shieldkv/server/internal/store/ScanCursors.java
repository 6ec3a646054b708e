package org.shieldkv.server.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.store.StoreLimits;
import org.shieldkv.ranger.internal.audit.Caller;

/** Where a scan goes on, in a form that hides the key there, and its length. Thread-safe. */
final class ScanCursors {
  private static final int PLAIN_BYTES = Short.BYTES + StoreLimits.MAX_KEY_BYTES;

  private final Labels.Key key;

  ScanCursors(byte[] secret) {
    key = new Labels.Key(-1, secret, "");
  }

  ByteString seal(Caller caller, byte[] next) {
    byte[] padded =
        ByteBuffer.allocate(PLAIN_BYTES).putShort((short) next.length).put(next).array();
    return ByteString.copyFrom(
        RecordCipher.ofThisThread()
            .seal(key, caller.user().getBytes(UTF_8), ByteString.copyFrom(padded)));
  }

  byte[] open(Caller caller, ByteString cursor) {
    try {
      ByteBuffer padded =
          RecordCipher.ofThisThread()
              .open(key, caller.user().getBytes(UTF_8), cursor.toByteArray())
              .asReadOnlyByteBuffer();
      byte[] next = new byte[padded.getShort()];
      padded.get(next);
      return next;
    } catch (ShieldException e) {
      throw new ShieldException(
          Reason.ARGUMENT, "The cursor is not one that this store gave to this user");
    }
  }
}
