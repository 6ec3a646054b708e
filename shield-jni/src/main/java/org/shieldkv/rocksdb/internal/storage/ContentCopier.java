package org.shieldkv.rocksdb.internal.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.LogFrames;
import org.shieldkv.internal.format.PositionedInput;

/** Passes all that a file holds to a sink, and sums it up so that a copy can be compared. */
final class ContentCopier {
  private static final int BUFFER_BYTES = 256 << 10;

  interface Sink {
    void data(byte[] bytes, int length) throws IOException;

    default void metadata(byte[] record) throws IOException {}
  }

  /**
   * What was passed. A file that is not a log counts as sealed and synced.
   *
   * @param digest of the data and metadata; it gives away guesses at them, so it stays in memory
   */
  record Summary(String digest, boolean sealed, boolean claimsSync) {}

  private ContentCopier() {}

  static Summary of(PositionedInput input, Path file, ContentOpener contents, Sink sink)
      throws IOException {
    MessageDigest digest = Sha256.start();
    FileHeader header = Classification.of(input, file.toString()).header().orElse(null);
    if (header == null || header.layout() != Layout.LOG) {
      try (InputStream content = contents.open(input, file, () -> {})) {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count; (count = content.readNBytes(buffer, 0, buffer.length)) > 0; ) {
          digest.update(buffer, 0, count);
          sink.data(buffer, count);
        }
      }
      return new Summary(HexFormat.of().formatHex(digest.digest()), true, true);
    }
    try (LogFrames frames =
        LogFrames.open(input, file.toString(), header, contents.store(), contents.keys())) {
      while (frames.next()) {
        digest.update(frames.body());
        if (frames.isMetadata()) {
          sink.metadata(frames.body());
        } else {
          sink.data(frames.body(), frames.body().length);
        }
      }
      return new Summary(
          HexFormat.of().formatHex(digest.digest()), frames.isSealed(), frames.claimsSync());
    }
  }
}
