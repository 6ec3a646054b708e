package org.shieldkv.server.internal.state;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.io.UncheckedIOException;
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
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/**
 * Turns bytes into a SHIELD file in memory under the server's own key source, and back.
 *
 * @param store what its keys are issued for, so that one kind of file cannot pass for another
 */
public record Sealing(KeySource keys, String store, String name) {
  public ByteString seal(byte[] content) {
    Output output = new Output();
    try (ChunkedWriter writer =
        ChunkedWriter.create(output, new NewFile(name, store, Cipher.AES_256_GCM), keys)) {
      writer.append(content, 0, content.length);
      writer.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return output.bytes.toByteString();
  }

  /** {@code parser} is given the id of the file's key, and its content. */
  public <T> T open(ByteString sealed, Parser<T> parser) throws InvalidProtocolBufferException {
    try (ShieldFile file = ShieldFile.open(new Input(sealed), name, store, keys)) {
      if (file.header().map(FileHeader::layout).filter(Layout.CHUNKED::equals).isEmpty()) {
        throw new ShieldException(Reason.DAMAGED, "it is cut short or blank");
      }
      return parser.parse(
          file.header().orElseThrow().keyId(), file.newInputStream().readAllBytes());
    } catch (InvalidProtocolBufferException e) {
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes a message of a file's content. */
  public interface Parser<T> {
    T parse(KeyId id, byte[] content) throws InvalidProtocolBufferException;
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
