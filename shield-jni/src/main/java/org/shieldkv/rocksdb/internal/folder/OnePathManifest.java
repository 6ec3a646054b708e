package org.shieldkv.rocksdb.internal.folder;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * The manifest for a copy that has all its tables in one folder. Stock RocksDB crashes on a table
 * whose path number is beyond the {@code db_paths} that it was opened with.
 */
public final class OnePathManifest {
  private OnePathManifest() {}

  /** Copies the records of a manifest that {@link Manifest} has read, with each path number 0. */
  public static void copy(InputStream manifest, OutputStream copy) throws IOException {
    LogRecords records = new LogRecords(manifest);
    long position = 0;
    for (ByteBuffer record = records.next(); record != null; record = records.next()) {
      for (int at : new VersionEdit(record.duplicate()).otherPathsAt) {
        record.put(at, (byte) 0);
      }
      position = LogRecords.write(record, copy, position);
    }
  }
}
