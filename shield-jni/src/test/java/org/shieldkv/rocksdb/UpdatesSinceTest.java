package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.rocksdb.Records.key;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.TransactionLogIterator;
import org.shieldkv.ShieldException.Reason;

/** Whoever follows the write-ahead log through getUpdatesSince learns of each failed read. */
class UpdatesSinceTest extends DatabaseTestCase {
  private static final int RECORDS = 2000;

  private static List<Long> sequences(TransactionLogIterator updates) {
    List<Long> sequences = new ArrayList<>();
    for (; updates.isValid(); updates.next()) {
      TransactionLogIterator.BatchResult batch = updates.getBatch();
      sequences.add(batch.sequenceNumber());
      batch.writeBatch().close();
    }
    return sequences;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, RECORDS - 1})
  void updatesDoNotEndOrSkipAtADamagedLog(int since) throws Exception {
    RocksDB db = open(options("WAL_ttl_seconds=1000", "write_buffer_size=10000000"));
    Records.put(db, 0, RECORDS - 1);
    db.syncWal();
    Records.put(db, RECORDS - 1, RECORDS);
    flush(db);
    Records.put(db, RECORDS, RECORDS + 10);
    settle(db);
    Path log = StoredFiles.first(folder.resolve("db/archive"), ".log");
    StoredFiles.flip(log, Files.size(log) / 2);
    TransactionLogIterator updates = own(db.getUpdatesSince(since));

    assertFails(Reason.DAMAGED, () -> sequences(updates));
    updates.next();
    assertFails(Reason.DAMAGED, updates::isValid);
    assertFails(Reason.DAMAGED, updates::status);
  }

  @Test
  void updatesFollowALogIntoTheArchive() throws Exception {
    RocksDB db = open(options("WAL_ttl_seconds=1000", ""));
    ColumnFamilyHandle other = own(db.createColumnFamily(new ColumnFamilyDescriptor(key(0))));
    db.put(other, key(0), key(0));
    Records.put(db, 0, 10);
    flush(db);
    Records.put(db, 10, 20);
    TransactionLogIterator updates = own(db.getUpdatesSince(1));
    db.flush(own(new FlushOptions()), List.of(other, db.getDefaultColumnFamily()));
    settle(db);

    assertThat(StoredFiles.named(folder.resolve("db/archive"), ".log")).hasSize(2);
    assertThat(sequences(updates)).hasSize(21);
    updates.status();
  }

  @Test
  void updatesDoNotLookFinishedWhereALogIsMissing() throws Exception {
    RocksDB db = open(options("WAL_ttl_seconds=1000", ""));
    for (int from = 0; from < 30; from += 10) {
      Records.put(db, from, from + 10);
      flush(db);
    }
    settle(db);
    Files.delete(StoredFiles.named(folder.resolve("db/archive"), ".log").get(1));

    assertFails(Reason.CONFLICT, () -> sequences(own(db.getUpdatesSince(1))))
        .hasMessageContaining("Gap in sequence");
  }

  @Test
  void updatesEndQuietlyWhereANewIteratorIsNeeded() throws Exception {
    RocksDB db = open(options("WAL_ttl_seconds=1000", ""));
    Records.put(db, 0, 10);
    TransactionLogIterator updates = own(db.getUpdatesSince(1));
    flush(db);
    Records.put(db, 10, 20);

    assertThat(sequences(updates)).hasSize(10);
    assertThatThrownBy(updates::status).hasMessageContaining("new iterator");
  }
}
