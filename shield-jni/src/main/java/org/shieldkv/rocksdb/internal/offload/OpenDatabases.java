package org.shieldkv.rocksdb.internal.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.shieldkv.rocksdb.internal.folder.GrowingManifest;
import org.shieldkv.rocksdb.internal.folder.JobManifest;

/**
 * The manifest and options of each database that a {@code ShieldEnv} has open for writing, as
 * {@code offload/watching_file_system.h} reports them. Thread-safe. If a call throws, the C++ stops
 * offloading.
 */
public final class OpenDatabases {
  /** A compaction may have been picked under earlier options than the newest. */
  private static final int OPTIONS_KEPT = 2;

  private static final class Database {
    GrowingManifest manifest = new GrowingManifest();
    String newestOptions = "";
    final TreeMap<Long, String> options = new TreeMap<>();
  }

  private final Map<String, Database> databases = new HashMap<>();
  private long openings;

  synchronized long openings() {
    return openings;
  }

  synchronized void opened(byte[] database) {
    openings++;
    databases.put(text(database), new Database());
  }

  synchronized void closed(byte[] database) {
    databases.remove(text(database));
  }

  /** RocksDB writes one manifest, and one options file, at a time. */
  synchronized void synced(byte[] database, byte[] file, long offset, byte[] bytes)
      throws IOException {
    Database known = databases.get(text(database));
    if (known == null) {
      return;
    }
    if (!text(file).startsWith("MANIFEST-")) {
      known.newestOptions = (offset == 0 ? "" : known.newestOptions) + text(bytes);
      return;
    }
    GrowingManifest manifest = offset == 0 ? new GrowingManifest() : known.manifest;
    // No job is made from a half-read one.
    known.manifest = new GrowingManifest();
    manifest.append(offset, bytes);
    known.manifest = manifest;
  }

  synchronized void renamed(byte[] database, byte[] to) {
    Database known = databases.get(text(database));
    if (known != null && text(to).matches("OPTIONS-\\d{1,18}")) {
      known.options.put(
          Long.parseLong(text(to).substring("OPTIONS-".length())), known.newestOptions);
      if (known.options.size() > OPTIONS_KEPT) {
        known.options.pollFirstEntry();
      }
    }
  }

  synchronized Optional<JobManifest> manifestFor(byte[] database, CompactionRequest request) {
    return Optional.ofNullable(databases.get(text(database)))
        .flatMap(known -> known.manifest.forCompacting(request.inputs()));
  }

  synchronized Optional<String> optionsFor(byte[] database, CompactionRequest request) {
    return Optional.ofNullable(databases.get(text(database)))
        .map(known -> known.options.get(request.optionsNumber()));
  }

  private static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }
}
