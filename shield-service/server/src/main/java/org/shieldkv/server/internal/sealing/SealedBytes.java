package org.shieldkv.server.internal.sealing;

import com.google.protobuf.ByteString;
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
  /** The id of a file's key, and its content. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Opened(KeyId key, byte[] content) {}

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

  public Opened open(ByteString sealed) {
    try (ShieldFile file =
        ShieldFile.open(InMemoryFile.inputOf(sealed.toByteArray()), name, store, keys)) {
      if (file.header().map(FileHeader::layout).filter(Layout.CHUNKED::equals).isEmpty()) {
        throw new ShieldException(Reason.DAMAGED, "it is cut short or blank");
      }
      return new Opened(file.header().orElseThrow().keyId(), file.newInputStream().readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
