package org.shieldkv.hadoop.internal.pins;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.shieldkv.internal.format.Token;

/**
 * The file that says that a folder is a root in format 2.
 *
 * @param token that of the root's list, from which all others are known
 * @param isOn false while {@code shield upgrade} is still pinning the files as they are
 */
record RootMarker(Token token, boolean isOn, long writtenMillis) {
  RootMarker(Token token, boolean isOn) {
    this(token, isOn, System.currentTimeMillis());
  }

  static Optional<RootMarker> read(PinStorage storage, Path root) throws IOException {
    try {
      PinStorage.SmallFile<ByteBuffer> stored =
          storage.read(
              new Path(root, PinStorage.MARK),
              PinStorage.Kind.MARK,
              content -> content.slice(1, 1 + Long.BYTES).order(content.order()));
      return Optional.of(
          new RootMarker(stored.token(), stored.content().get() == 1, stored.content().getLong()));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  /** An upgrade renews its mark, so that an old one cannot be put back to have files adopted. */
  boolean hasLapsed() {
    return !isOn && PinStorage.isAbandoned(writtenMillis);
  }

  boolean publish(PinStorage storage, Path root) throws IOException {
    return storage.publish(new Path(root, PinStorage.MARK), PinStorage.Kind.MARK, token, toBytes());
  }

  void replace(PinStorage storage, Path root) throws IOException {
    storage.replace(new Path(root, PinStorage.MARK), PinStorage.Kind.MARK, token, toBytes());
  }

  private ByteBuffer toBytes() {
    return PinStorage.buffer(1 + Long.BYTES)
        .put((byte) (isOn ? 1 : 0))
        .putLong(writtenMillis)
        .flip();
  }
}
