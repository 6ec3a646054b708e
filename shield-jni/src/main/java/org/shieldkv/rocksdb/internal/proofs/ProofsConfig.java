package org.shieldkv.rocksdb.internal.proofs;

import java.time.Duration;
import java.time.InstantSource;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/**
 * What a writer keeps, and how much it does at once.
 *
 * @param recentBytes of heap, for the versions that no run holds; a flush holds as much again
 * @param smallMergeVersions a flush, which a new digest waits for, merges runs with up to so many
 */
public record ProofsConfig(
    Duration retention,
    int keptDigests,
    long recentBytes,
    long smallMergeVersions,
    InstantSource clock) {
  public static ProofsConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return new ProofsConfig(
        values.get(Setting.RETENTION).orElse(Duration.ofDays(1)),
        values.get(Setting.KEPT_DIGESTS).orElse(16),
        32 << 20,
        500_000,
        InstantSource.system());
  }
}
