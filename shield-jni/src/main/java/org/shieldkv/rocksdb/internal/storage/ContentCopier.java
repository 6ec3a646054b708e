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

/** Passes a file's content to a sink, and hashes it so that a copy can be compared. */
final class ContentCopier {
  private static final int BUFFER_BYTES = 256 << 10;

  interface DataSink {
    void append(byte[] bytes, int from, int length) throws IOException;
  }

  /** Only a log has metadata. */
  interface MetadataSink {
    void append(byte[] record) throws IOException;
  }

  /**
   * What was passed. A file that is not a log counts as sealed and synced.
   *
   * @param digest of the data and metadata; it gives away guesses at them, so it stays in memory
   */
  record Summary(String digest, boolean sealed, boolean claimsSync) {}

  private ContentCopier() {}

  static Summary copy(
      PositionedInput input,
      Path file,
      ContentOpener contents,
      DataSink data,
      MetadataSink metadata)
      throws IOException {
    MessageDigest digest = Sha256.start();
    FileHeader header = Classification.of(input, file.toString()).header().orElse(null);
    if (header == null || header.layout() != Layout.LOG) {
      try (InputStream content = contents.open(input, file, () -> {})) {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count; (count = content.readNBytes(buffer, 0, buffer.length)) > 0; ) {
          digest.update(buffer, 0, count);
          data.append(buffer, 0, count);
        }
      }
      return new Summary(HexFormat.of().formatHex(digest.digest()), true, true);
    }
    try (LogFrames frames =
        LogFrames.open(input, file.toString(), header, contents.store(), contents.keys())) {
      while (frames.next()) {
        digest.update(frames.body());
        if (frames.isMetadata()) {
          metadata.append(frames.body());
        } else {
          data.append(frames.body(), 0, frames.body().length);
        }
      }
      return new Summary(
          HexFormat.of().formatHex(digest.digest()), frames.isSealed(), frames.claimsSync());
    }
  }
}
