package org.shieldkv.server.internal.keys.state;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.util.Arrays;
import java.util.HexFormat;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.KeySource;
import org.shieldkv.server.internal.sealing.SealedBytes;
import org.shieldkv.server.internal.stored.State;

/** Turns the state into a SHIELD file under the server's own key source, and back. */
public final class StateCipher {
  static final int FORMAT = 2;

  private static final String STORE = "shield-server";
  private static final String NAME = "state";

  private final SealedBytes sealing;

  public StateCipher(KeySource keys) {
    this.sealing = new SealedBytes(keys, STORE, NAME);
  }

  /** Opens the outcome once, so that nothing is stored that would not open. */
  public ByteString seal(State state) {
    byte[] content = state.toByteArray();
    ByteString sealed;
    try {
      sealed = sealing.seal(content);
    } finally {
      Arrays.fill(content, (byte) 0);
    }

    open(sealed, "The new state");
    return sealed;
  }

  /** Messages start with {@code what}. */
  public State open(ByteString sealed, String what) {
    State state;
    try {
      state = parse(sealing.open(sealed));
    } catch (InvalidProtocolBufferException e) {
      throw new ShieldException(Reason.DAMAGED, what + " is malformed; restore a backup", e);
    } catch (ShieldException e) {
      throw e.reason() == Reason.PLAINTEXT
          ? new ShieldException(Reason.DAMAGED, what + " is not a SHIELD server's state", e)
          : new ShieldException(e.reason(), what + " does not open: " + e.getMessage(), e);
    }
    if (state.getFormat() != 1 && state.getFormat() != FORMAT) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "%s has format %s, which a newer SHIELD wrote; upgrade SHIELD"
              .formatted(what, state.getFormat()));
    }
    return state;
  }

  private static State parse(SealedBytes.Opened file) throws InvalidProtocolBufferException {
    State state = State.parseFrom(file.content());
    String instance = HexFormat.of().formatHex(state.getInstance().toByteArray());
    if (KeyOrigin.of(file.key()).isFrom(KeyOrigin.SERVICE, instance)) {
      throw new ShieldException(
          Reason.SETTINGS, "the service cannot be its own key source; check shield.key.source");
    }
    return state;
  }
}
