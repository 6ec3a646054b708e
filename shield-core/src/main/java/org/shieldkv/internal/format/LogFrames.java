package org.shieldkv.internal.format;

import java.io.IOException;
import org.shieldkv.keys.KeySource;

/** The data and metadata frames of a log, in order: all that a faithful copy must keep. */
public final class LogFrames implements AutoCloseable {
  private final FileKey key;
  private final LogCursor cursor;
  private byte[] body = {};
  private boolean metadata;

  private LogFrames(PositionedInput input, FileKey key) {
    this.key = key;
    this.cursor = new LogCursor(input, key);
  }

  /** Opens a log whose {@code header} has been read. The input stays the caller's to close. */
  public static LogFrames open(
      PositionedInput input, String path, FileHeader header, String store, KeySource keys) {
    if (header.layout() != Layout.LOG) {
      throw new IllegalArgumentException("Only a log has frames");
    }
    return new LogFrames(input, FileKey.unlock(new FileName(path), header, store, keys));
  }

  /** Moves to the next frame that is not filler, or returns false where a reader would end. */
  public boolean next() throws IOException {
    while (cursor.next()) {
      body = cursor.metadata();
      metadata = body.length > 0 && body[0] != 0;
      if (!metadata) {
        body = new byte[(int) (length() - cursor.dataOffset())];
        cursor.copy(cursor.dataOffset(), body, 0, body.length);
      }
      if (body.length > 0) {
        return true;
      }
    }
    return false;
  }

  public boolean isMetadata() {
    return metadata;
  }

  /** The caller may keep it. */
  public byte[] body() {
    return body;
  }

  /** The logical length up to here. */
  public long length() {
    return cursor.point().offset();
  }

  /** After the end: whether it was a seal. */
  public boolean isSealed() {
    return cursor.isSealed();
  }

  /** Whether any mark in the file says that a frame had been synced. */
  public boolean claimsSync() throws IOException {
    return cursor.synced() > FileHeader.BYTES
        || cursor.marks().first(0, mark -> mark.synced() > FileHeader.BYTES) != null;
  }

  @Override
  public void close() {
    key.close();
  }
}
