package org.shieldkv.rocksdb.internal.folder;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;

/** Follows a manifest as RocksDB writes it. For one thread at a time. */
public final class GrowingManifest {
  private final Families families = new Families();
  private long length;

  /** {@code records} are whole ones. After a failure this is of no more use. */
  public void append(long offset, byte[] records) throws IOException {
    if (offset != length) {
      throw new IOException("a part of the manifest was missed");
    }
    families.read(new LogRecords(new ByteArrayInputStream(records), offset));
    length += records.length;
  }

  /**
   * The column family that has these tables. It is empty if there is none, or if that has blob
   * files or other paths.
   */
  public Optional<JobManifest> forCompacting(Set<Long> inputs) {
    return families.byId().entrySet().stream()
        .filter(family -> family.getValue().tables.keySet().containsAll(inputs))
        .filter(
            family -> family.getValue().tables.values().stream().allMatch(JobManifest::canOffload))
        .findFirst()
        .map(family -> JobManifest.of(family.getKey(), family.getValue().tables.values(), inputs));
  }
}
