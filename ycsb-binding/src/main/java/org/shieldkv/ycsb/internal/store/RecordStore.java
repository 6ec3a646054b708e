package org.shieldkv.ycsb.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;
import org.shieldkv.ycsb.internal.store.RecordCodec.NotARecordException;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/**
 * YCSB's operations on an open database, for any number of threads. It does not know whether the
 * database is encrypted. A record is one value under the key {@code TABLE/KEY}.
 */
public final class RecordStore extends DB {
  private static final char SEPARATOR = '/';
  private static final int LOCK_STRIPES = 1024;

  private final RocksDB db;
  private final WriteOptions writeOptions;
  private final Consumer<Exception> failures;

  /** An update reads, merges and writes. Every write takes its key's lock, or one could be lost. */
  private final Object[] locks = new Object[LOCK_STRIPES];

  /**
   * The caller closes {@code db} and {@code writeOptions}.
   *
   * @param failures told the cause of each {@link Status#ERROR}, for which YCSB has no place
   */
  public RecordStore(RocksDB db, WriteOptions writeOptions, Consumer<Exception> failures) {
    this.db = db;
    this.writeOptions = writeOptions;
    this.failures = failures;
    Arrays.setAll(locks, stripe -> new Object());
  }

  @Override
  public Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    return attempt(table, key, stored -> fetch(stored, fields, result));
  }

  @Override
  @SuppressWarnings("NonApiType") // The signature is YCSB's.
  public Status scan(
      String table,
      String startKey,
      int count,
      @Nullable Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    byte[] prefix = storedKey(table, "");
    return attempt(
        table,
        startKey,
        stored -> {
          try (RocksIterator rows = db.newIterator()) {
            rows.seek(stored);
            for (int n = 0; n < count && rows.isValid() && startsWith(rows.key(), prefix); n++) {
              HashMap<String, ByteIterator> row = new HashMap<>();
              RecordCodec.decode(rows.value(), fields, row);
              result.add(row);
              rows.next();
            }
            // An iterator that meets damage looks as if it had reached the end.
            rows.status();
          }
          return Status.OK;
        });
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    return attempt(
        table,
        key,
        stored -> {
          Map<String, ByteIterator> fields = new LinkedHashMap<>();
          synchronized (lockOf(key)) {
            Status found = fetch(stored, null, fields);
            if (found.isOk()) {
              fields.putAll(values);
              db.put(writeOptions, stored, RecordCodec.encode(fields));
            }
            return found;
          }
        });
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    byte[] value = RecordCodec.encode(values);
    return attempt(
        table,
        key,
        stored -> {
          synchronized (lockOf(key)) {
            db.put(writeOptions, stored, value);
          }
          return Status.OK;
        });
  }

  @Override
  public Status delete(String table, String key) {
    return attempt(
        table,
        key,
        stored -> {
          synchronized (lockOf(key)) {
            db.delete(writeOptions, stored);
          }
          return Status.OK;
        });
  }

  private interface Operation {
    Status apply(byte[] storedKey) throws RocksDBException, NotARecordException;
  }

  private Status attempt(String table, String key, Operation operation) {
    if (table.indexOf(SEPARATOR) >= 0) {
      failures.accept(new IllegalArgumentException("A table name cannot hold a slash; rename it"));
      return Status.BAD_REQUEST;
    }
    try {
      return operation.apply(storedKey(table, key));
    } catch (RocksDBException | NotARecordException e) {
      failures.accept(e);
      return Status.ERROR;
    }
  }

  private Status fetch(byte[] stored, @Nullable Set<String> wanted, Map<String, ByteIterator> into)
      throws RocksDBException, NotARecordException {
    byte[] value = db.get(stored);
    if (value == null) {
      return Status.NOT_FOUND;
    }
    RecordCodec.decode(value, wanted, into);
    return Status.OK;
  }

  private Object lockOf(String key) {
    return locks[Math.floorMod(key.hashCode(), LOCK_STRIPES)];
  }

  private static byte[] storedKey(String table, String key) {
    return (table + SEPARATOR + key).getBytes(UTF_8);
  }

  private static boolean startsWith(byte[] key, byte[] prefix) {
    return key.length >= prefix.length
        && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
  }
}
