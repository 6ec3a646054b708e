package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.TransactionLogIterator;

/** Readers of a database that another instance writes. */
class FollowersTest extends DatabaseTestCase {
  /** Shares nothing with the writer, as another process would not. */
  private Options followerOptions() {
    return own(ShieldEnv.open(SETTINGS)).applyTo(plainOptions("", "write_buffer_size=64000000"));
  }

  @Test
  void aReadOnlyInstanceSeesTheLiveLogAndChangesNothing() throws Exception {
    RocksDB db = open(options("", "write_buffer_size=64000000"));
    Records.put(db, 0, 20_000);
    var before = withoutZeroTails(snapshot());

    assertThat(Records.count(own(RocksDB.openReadOnly(followerOptions(), path("db")))))
        .isEqualTo(20_000);
    assertThat(withoutZeroTails(snapshot()).equals(before)).isTrue();
  }

  /** The writer adds zeros to its log a moment after its last write. */
  private static Map<Path, String> withoutZeroTails(Map<Path, String> files) {
    files.replaceAll(
        (file, bytes) ->
            file.toString().endsWith(".log") ? bytes.replaceFirst("(?<!\0)\0++\\z", "") : bytes);
    return files;
  }

  @Test
  void aSecondaryFollowsABusyPrimaryAcrossLogsAndFlushes() throws Exception {
    RocksDB db = open(options("", "write_buffer_size=3000000 disable_auto_compactions=true"));
    RocksDB secondary =
        own(RocksDB.openAsSecondary(followerOptions(), path("db"), path("secondary")));
    CompletableFuture<Void> writing =
        CompletableFuture.runAsync(
            () -> {
              try {
                Records.put(db, 0, 80_000);
              } catch (RocksDBException e) {
                throw new CompletionException(e);
              }
            });
    try {
      while (!writing.isDone()) {
        secondary.tryCatchUpWithPrimary();
      }
    } finally {
      writing.join();
    }
    flush(db);
    Records.put(db, 80_000, 80_010);
    secondary.tryCatchUpWithPrimary();

    assertThat(Records.count(secondary)).isEqualTo(80_010);
    assertAllEncrypted();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 65536})
  void updatesAreReadFromArchivedAndLiveLogsInTheirOwnFolder(int walBufferBytes) throws Exception {
    ShieldEnv env =
        own(ShieldEnv.open(SETTINGS.toBuilder().walBufferBytes(walBufferBytes).build()));
    RocksDB db = open(env.applyTo(plainOptions("WAL_ttl_seconds=1000", "")).setWalDir(path("wal")));
    Records.put(db, 0, 3000);
    flush(db);
    Records.put(db, 3000, 3010);

    long next = 500;
    try (TransactionLogIterator updates = db.getUpdatesSince(next)) {
      for (; updates.isValid(); updates.next()) {
        updates.status();
        assertThat(updates.getBatch().sequenceNumber()).isEqualTo(next++);
      }
    }

    assertThat(next).isEqualTo(3011);
    assertThat(files(".log")).anyMatch(log -> log.startsWith(path("wal/archive")));
    db.close();
    assertAllEncrypted();
  }

  @Test
  void aManuallyFlushedLogShowsRecordsOnlyOnceItIsFlushed() throws Exception {
    RocksDB db = open(options("manual_wal_flush=true", ""));
    Records.put(db, 0, 10);
    assertThat(Records.count(own(RocksDB.openReadOnly(followerOptions(), path("db"))))).isZero();

    db.flushWal(false);
    db.syncWal();

    assertThat(Records.count(own(RocksDB.openReadOnly(followerOptions(), path("db")))))
        .isEqualTo(10);
  }
}
