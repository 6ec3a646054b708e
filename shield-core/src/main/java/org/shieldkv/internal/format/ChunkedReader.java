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
  private final byte[] content = new byte[Chunks.BATCH * Chunks.CONTENT_BYTES];

  /** The authentic chunks in {@link #content} are those from this index on, and before the end. */
  private long loadedFrom;

  private long loadedEnd;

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
    int at = (int) (offset - loadedFrom * Chunks.CONTENT_BYTES);
    int count = Math.min(length, lengthOf(loadedFrom, loadedEnd) - at);
    System.arraycopy(content, at, buffer, from, count);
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
        intactBytes += damage.isEmpty() ? lengthOf(index, index + 1) : 0;
      } catch (DamageException e) {
        damage.add(Damage.of(e));
      }
    }
    return new Verification(intactBytes, damage, damage.isEmpty(), 0);
  }

  /** The content of the chunks from {@code first} on, and before {@code end}. */
  private int lengthOf(long first, long end) {
    return (int) (end - 1 - first) * Chunks.CONTENT_BYTES
        + (end > lastIndex ? lastLength : Chunks.CONTENT_BYTES);
  }

  /** Decrypts one chunk. If it must go to the storage, it takes up to {@code wanted} of them. */
  private void load(long index, long wanted) throws IOException {
    if (index >= loadedFrom && index < loadedEnd) {
      return;
    }
    loadedFrom = index;
    loadedEnd = index;
    long position = Chunks.position(index);
    int read =
        input.read(position, batch, 0, (int) Math.min(wanted, Chunks.BATCH) * Chunks.STORED_BYTES);
    int count = (int) Math.min(read / Chunks.STORED_BYTES, lastIndex - index);
    if (index + count == lastIndex
        && lastLength >= 0
        && read - count * Chunks.STORED_BYTES >= lastLength + Aead.TAG_BYTES) {
      count++;
    }
    if (count == 0) {
      throw new DamageException(key.name(), position, "it was cut or extended");
    }
    loadedEnd +=
        key.chunkCipher().open(index, count, lengthOf(index, index + count), batch, content);
    if (loadedEnd == index) {
      throw new DamageException(
          key.name(),
          position,
          index == lastIndex
              ? "its last chunk was altered, cut or extended"
              : "a chunk fails authentication");
    }
  }
}
