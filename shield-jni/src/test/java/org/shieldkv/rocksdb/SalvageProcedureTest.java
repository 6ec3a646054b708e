package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.rocksdb.SampleDatabase.populate;
import static org.shieldkv.rocksdb.SampleDatabase.read;
import static org.shieldkv.rocksdb.StoredFiles.first;
import static org.shieldkv.rocksdb.StoredFiles.flip;
import static org.shieldkv.rocksdb.StoredFiles.named;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldSettings;

/** The steps of "Salvage" in {@code docs/guides/repair.md}. */
class SalvageProcedureTest extends MaintenanceCase {
  private ShieldSettings salvaging() {
    return settings.toBuilder().salvage(true).build();
  }

  @Test
  void aDamagedWriteAheadLogKeepsTheRecordsBeforeTheDamage() throws Exception {
    Map<String, String> records = populate(db, settings);
    Path wal = first(db, ".log");
    flip(wal, Files.size(wal) / 2);
    assertThatThrownBy(() -> read(db, settings)).hasMessageContaining("damaged");

    Map<String, String> saved = read(db, salvaging(), options -> options.setWalTtlSeconds(0));

    assertThat(saved).hasSizeBetween(121, 179);
    assertThat(records).containsAllEntriesOf(saved);
    assertThat(read(db, settings)).isEqualTo(saved);
    assertComplete(verify(db));
  }

  @Test
  void withoutADamagedTableBestEffortsRecoveryKeepsTheOtherTablesAndTheLog() throws Exception {
    Map<String, String> records = populate(db, settings);
    Path newest = named(db, ".sst").get(1);
    flip(newest, 2000);
    Files.move(newest, dir.resolve("aside"));

    Properties recovery = new Properties();
    recovery.setProperty("best_efforts_recovery", "true");
    try (DBOptions database = DBOptions.getDBOptionsFromProps(recovery);
        ColumnFamilyOptions family = new ColumnFamilyOptions();
        Options options = new Options(database, family);
        ShieldEnv shield = ShieldEnv.open(salvaging())) {
      try (RocksDB earlier = RocksDB.open(shield.applyTo(options), db.toString())) {
        assertThat(earlier.getLongProperty("rocksdb.estimate-num-keys")).isEqualTo(60);
      }
    }
    Map<String, String> saved = read(db, settings);

    assertThat(saved).hasSize(120);
    assertThat(records).containsAllEntriesOf(saved);
    assertComplete(verify(db));
  }
}
