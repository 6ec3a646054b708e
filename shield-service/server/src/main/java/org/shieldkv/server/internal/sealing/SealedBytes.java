package org.shieldkv.server.internal.sealing;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.ChunkedWriter;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.InMemoryFile;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.NewFile;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/**
 * Turns bytes into a SHIELD file in memory under the server's own key source, and back.
 *
 * @param store what its keys are issued for, so that one kind of file cannot pass for another
 */
public record SealedBytes(KeySource keys, String store, String name) {
  public ByteString seal(byte[] content) {
    InMemoryFile output = new InMemoryFile();
    try (ChunkedWriter writer =
        ChunkedWriter.create(output, new NewFile(name, store, Cipher.AES_256_GCM), keys)) {
      writer.append(content, 0, content.length);
      writer.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ByteString.copyFrom(output.toByteArray());
  }

  /** {@code parser} is given the id of the file's key, and its content. */
  public <T> T open(ByteString sealed, Parser<T> parser) throws InvalidProtocolBufferException {
    try (ShieldFile file =
        ShieldFile.open(InMemoryFile.inputOf(sealed.toByteArray()), name, store, keys)) {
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
}
