package org.shieldkv.bench.internal.trial;

import java.util.Map;
import org.rocksdb.CompactionStyle;

/**
 * The parameters of a workload that a sweep can change.
 *
 * @param settings {@code shield.*} settings, which only SHIELD's contenders see
 */
public record Variant(
    int valueBytes,
    int threads,
    CompactionStyle compactionStyle,
    boolean directIo,
    Map<String, String> settings,
    StorageKind storage) {

  /** The parameters outside sweeps. */
  public static Variant standard(Workload workload) {
    int valueBytes = workload == Workload.FILLRANDOM_1K ? 1024 : 100;
    int threads = workload == Workload.FILLSYNC_8 ? 8 : 1;
    return new Variant(
        valueBytes, threads, CompactionStyle.LEVEL, false, Map.of(), StorageKind.LOCAL);
  }

  public Variant withValueBytes(int bytes) {
    return new Variant(bytes, threads, compactionStyle, directIo, settings, storage);
  }

  public Variant withThreads(int count) {
    return new Variant(valueBytes, count, compactionStyle, directIo, settings, storage);
  }

  public Variant withCompactionStyle(CompactionStyle style) {
    return new Variant(valueBytes, threads, style, directIo, settings, storage);
  }

  public Variant withDirectIo(boolean direct) {
    return new Variant(valueBytes, threads, compactionStyle, direct, settings, storage);
  }

  public Variant withSettings(Map<String, String> shieldSettings) {
    return new Variant(valueBytes, threads, compactionStyle, directIo, shieldSettings, storage);
  }

  public Variant withStorage(StorageKind where) {
    return new Variant(valueBytes, threads, compactionStyle, directIo, settings, where);
  }
}
