package org.shieldkv.internal.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.format.Verification.Damage;

/** Reads the chunked layout at random. */
final class ChunkedReader implements ContentReader {
  private final PositionedInput input;
  private final FileKey key;
  private final long lastIndex;

  /** Negative if the file's size leaves no room for the last tag. */
  private final int lastLength;

  private final byte[] batch = new byte[Chunks.BATCH * Chunks.STORED_BYTES];
  private long batchIndex;
  private int batchLength;
  private final byte[] chunk = new byte[Chunks.CONTENT_BYTES];
  private long chunkIndex = -1;

  ChunkedReader(PositionedInput input, FileKey key) throws IOException {
    this.input = input;
    this.key = key;
    long stored = Math.max(0, input.size() - FileHeader.BYTES);
    this.lastIndex = stored / Chunks.STORED_BYTES;
    this.lastLength = (int) (stored % Chunks.STORED_BYTES) - Aead.TAG_BYTES;
  }

  @Override
  public int read(long offset, byte[] buffer, int from, int length) throws IOException {
    long index = offset / Chunks.CONTENT_BYTES;
    int skip = (int) (offset % Chunks.CONTENT_BYTES);
    if (index >= lastIndex && offset >= length()) {
      return -1;
    }
    load(index, ((long) skip + length - 1) / Chunks.CONTENT_BYTES + 1);
    int count = Math.min(length, lengthOf(index) - skip);
    System.arraycopy(chunk, skip, buffer, from, count);
    return count;
  }

  @Override
  public long length() throws IOException {
    load(lastIndex, 1);
    return lastIndex * Chunks.CONTENT_BYTES + lastLength;
  }

  @Override
  public Verification verify() throws IOException {
    List<Damage> damage = new ArrayList<>();
    long intactBytes = 0;
    for (long index = 0; index <= lastIndex && damage.size() < Verification.MAX_DAMAGE; index++) {
      try {
        load(index, Chunks.BATCH);
        intactBytes += damage.isEmpty() ? lengthOf(index) : 0;
      } catch (DamageException e) {
        damage.add(Damage.of(e));
      }
    }
    return new Verification(intactBytes, damage, damage.isEmpty(), 0);
  }

  private int lengthOf(long index) {
    return index == lastIndex ? lastLength : Chunks.CONTENT_BYTES;
  }

  /** Decrypts one chunk. If it must go to the storage, it fetches up to {@code wanted} of them. */
  private void load(long index, long wanted) throws IOException {
    if (index == chunkIndex) {
      return;
    }
    int length = lengthOf(index);
    long position = Chunks.position(index);
    int stored = length + Aead.TAG_BYTES;
    if (index < batchIndex || (index - batchIndex) * Chunks.STORED_BYTES + stored > batchLength) {
      batchIndex = index;
      batchLength = 0;
      batchLength =
          input.read(
              position, batch, 0, (int) Math.min(wanted, Chunks.BATCH) * Chunks.STORED_BYTES);
    }
    int at = (int) (index - batchIndex) * Chunks.STORED_BYTES;
    if (length < 0 || at + stored > batchLength) {
      throw new DamageException(key.name(), position, "it was cut or extended");
    }
    boolean last = index == lastIndex;
    chunkIndex = -1;
    if (!key.chunkCipher().open(Chunks.nonce(index, last), new byte[0], batch, at, length, chunk)) {
      batchLength = 0;
      throw new DamageException(
          key.name(),
          position,
          last ? "its last chunk was altered, cut or extended" : "a chunk fails authentication");
    }
    chunkIndex = index;
  }
}
