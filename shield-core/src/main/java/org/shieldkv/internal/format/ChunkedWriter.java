package org.shieldkv.internal.format;

import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntFunction;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.keys.KeySource;

/**
 * Writes a new file in the chunked layout. A chunk's nonce is fixed by its position, so after a
 * failure the writer takes nothing more, and the file must be created again.
 */
public final class ChunkedWriter implements AutoCloseable {
  private final AppendOutput output;
  private final FileKey key;
  private final byte[] content = new byte[Chunks.BATCH * Chunks.CONTENT_BYTES];
  private final byte[] batch = new byte[Chunks.BATCH * Chunks.STORED_BYTES];
  private int gathered;
  private long index;
  private boolean failed;

  private ChunkedWriter(AppendOutput output, FileKey key) {
    this.output = output;
    this.key = key;
  }

  /** Writes a header to an empty {@code output}, which stays the caller's to close. */
  public static ChunkedWriter create(AppendOutput output, NewFile file, KeySource keys)
      throws IOException {
    return create(output, file, keys, Entropy::bytes);
  }

  static ChunkedWriter create(
      AppendOutput output, NewFile file, KeySource keys, IntFunction<byte[]> salts)
      throws IOException {
    return new ChunkedWriter(output, FileKey.create(output, file, Layout.CHUNKED, keys, salts));
  }

  public Token token() {
    return key.token();
  }

  public void append(byte[] bytes, int from, int length) throws IOException {
    Objects.checkFromIndexSize(from, length, bytes.length);
    begin();
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, content.length - gathered);
      System.arraycopy(bytes, from + done, content, gathered, count);
      gathered += count;
      done += count;
      if (gathered == content.length) {
        write(Chunks.BATCH);
      }
    }
    failed = false;
  }

  /** Writes the last chunk, syncs and closes. Without this call the file reads as damaged. */
  public void finish() throws IOException {
    begin();
    write(gathered / Chunks.CONTENT_BYTES + 1);
    output.sync();
    close();
  }

  /** Wipes the key, and writes nothing. */
  @Override
  public void close() {
    key.close();
    Arrays.fill(content, (byte) 0);
  }

  /** Counts the operation as failed until it says otherwise, whatever it may throw. */
  private void begin() throws IOException {
    key.requireOpen();
    if (failed) {
      throw new IOException("An earlier write to " + key.name() + " failed; create the file again");
    }
    failed = true;
  }

  private void write(int chunks) throws IOException {
    key.chunkCipher().seal(index, chunks, gathered, content, batch);
    output.append(batch, 0, gathered + chunks * Aead.TAG_BYTES);
    index += chunks;
    gathered = 0;
  }
}
