package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** Numbered records whose keys and values can be searched for in files. */
final class Records {
  static final String MARKER = "top-secret";

  private Records() {}

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static byte[] key(long number) {
    return bytes(MARKER + "-" + (1_000_000_000 + number));
  }

  static byte[] value(long number) {
    return bytes((MARKER + "-" + number).repeat(1 + (int) (number % 13)));
  }

  static void put(RocksDB db, int from, int to) throws RocksDBException {
    for (int number = from; number < to; number++) {
      db.put(key(number), value(number));
    }
  }

  /** Checks that the database holds the first so many records and nothing else, and counts them. */
  static int count(RocksDB db) throws RocksDBException {
    return count(db, db.getDefaultColumnFamily());
  }

  static int count(RocksDB db, ColumnFamilyHandle family) throws RocksDBException {
    int count = 0;
    try (RocksIterator entry = db.newIterator(family)) {
      for (entry.seekToFirst(); entry.isValid(); entry.next(), count++) {
        assertThat(entry.key()).isEqualTo(key(count));
        assertThat(entry.value()).isEqualTo(value(count));
      }
      entry.status();
    }
    return count;
  }
}
