package org.shieldkv.server.internal.state;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HexFormat;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.AppendOutput;
import org.shieldkv.internal.format.ChunkedWriter;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.NewFile;
import org.shieldkv.internal.format.PositionedInput;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.KeySource;
import org.shieldkv.server.internal.state.stored.State;

/** Turns the state into a SHIELD file under the server's own key source, and back. */
public final class StateSeal {
  static final int FORMAT = 1;

  private static final String STORE = "shield-server";
  private static final String NAME = "state";

  private final KeySource keys;

  public StateSeal(KeySource keys) {
    this.keys = keys;
  }

  /** Opens the outcome once, so that nothing is stored that would not open. */
  public ByteString seal(State state) {
    byte[] content = state.toByteArray();
    Output output = new Output();
    try (ChunkedWriter writer =
        ChunkedWriter.create(output, new NewFile(NAME, STORE, Cipher.AES_256_GCM), keys)) {
      writer.append(content, 0, content.length);
      writer.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Arrays.fill(content, (byte) 0);
    }
    ByteString sealed = output.bytes.toByteString();
    open(sealed, "The new state");
    return sealed;
  }

  /** Messages start with {@code what}. */
  public State open(ByteString sealed, String what) {
    State state;
    try (ShieldFile file = ShieldFile.open(new Input(sealed), NAME, STORE, keys)) {
      if (file.header().map(FileHeader::layout).filter(Layout.CHUNKED::equals).isEmpty()) {
        throw new ShieldException(Reason.DAMAGED, "it is cut short or blank");
      }
      state = State.parseFrom(file.newInputStream().readAllBytes());
      String instance = HexFormat.of().formatHex(state.getInstance().toByteArray());
      if (KeyOrigin.of(file.header().orElseThrow().keyId()).isFrom(KeyOrigin.SERVICE, instance)) {
        throw new ShieldException(
            Reason.SETTINGS, "the service cannot be its own key source; check shield.key.source");
      }
    } catch (InvalidProtocolBufferException e) {
      throw new ShieldException(Reason.DAMAGED, what + " is malformed; restore a backup", e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (ShieldException e) {
      throw e.reason() == Reason.PLAINTEXT
          ? new ShieldException(Reason.DAMAGED, what + " is not a SHIELD server's state", e)
          : new ShieldException(e.reason(), what + " does not open: " + e.getMessage(), e);
    }
    if (state.getFormat() != FORMAT) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "%s has format %s, which a newer SHIELD wrote; upgrade SHIELD"
              .formatted(what, state.getFormat()));
    }
    return state;
  }

  private static final class Output implements AppendOutput {
    final ByteString.Output bytes = ByteString.newOutput();

    @Override
    public void append(byte[] more, int from, int length) {
      bytes.write(more, from, length);
    }

    @Override
    public void sync() {}

    @Override
    public void truncate(long size) {
      throw new UnsupportedOperationException("A chunked file is written once");
    }
  }

  private record Input(ByteString bytes) implements PositionedInput {
    @Override
    public int read(long position, byte[] buffer, int from, int length) {
      int start = (int) Math.min(position, bytes.size());
      int count = Math.min(length, bytes.size() - start);
      bytes.substring(start, start + count).copyTo(buffer, from);
      return count;
    }

    @Override
    public long size() {
      return bytes.size();
    }
  }
}
