package org.shieldkv.ycsb.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException;
import org.shieldkv.ycsb.internal.store.RecordCodec.NotARecordException;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/**
 * YCSB's operations on a store of bytes, for any number of threads. A record is one value under the
 * key {@code TABLE/KEY}.
 */
public final class RecordStore extends DB {
  private static final char SEPARATOR = '/';

  private final Values store;
  private final Consumer<Exception> failures;

  /**
   * {@code failures} is told the cause of each {@link Status#ERROR}, for which YCSB has no place.
   */
  public RecordStore(Values store, Consumer<Exception> failures) {
    this.store = store;
    this.failures = failures;
  }

  @Override
  public Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    return attempt(
        table,
        key,
        stored -> {
          byte[] value = store.get(stored);
          if (value != null) {
            RecordCodec.decode(value, fields, result);
          }
          return value != null;
        });
  }

  @Override
  @SuppressWarnings("NonApiType") // The signature is YCSB's.
  public Status scan(
      String table,
      String startKey,
      int count,
      @Nullable Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    byte[] end = storedKey(table, "");
    end[end.length - 1]++;
    return attempt(
        table,
        startKey,
        stored -> {
          for (byte[] value : store.scan(stored, end, count)) {
            HashMap<String, ByteIterator> row = new HashMap<>();
            RecordCodec.decode(value, fields, row);
            result.add(row);
          }
          return true;
        });
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    // A change may be tried again, and an iterator can be read only once.
    byte[] changes = RecordCodec.encode(values);
    return attempt(
        table,
        key,
        stored ->
            store.update(
                stored,
                value -> {
                  Map<String, ByteIterator> fields = new LinkedHashMap<>();
                  RecordCodec.decode(value, null, fields);
                  RecordCodec.decode(changes, null, fields);
                  return RecordCodec.encode(fields);
                }));
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    return attempt(
        table,
        key,
        stored -> {
          store.put(stored, RecordCodec.encode(values));
          return true;
        });
  }

  @Override
  public Status delete(String table, String key) {
    return attempt(
        table,
        key,
        stored -> {
          store.delete(stored);
          return true;
        });
  }

  private interface Operation {
    /** Returns false if the record is missing. */
    boolean apply(byte[] storedKey) throws RocksDBException;
  }

  private Status attempt(String table, String key, Operation operation) {
    if (table.indexOf(SEPARATOR) >= 0) {
      failures.accept(new IllegalArgumentException("A table name cannot hold a slash; rename it"));
      return Status.BAD_REQUEST;
    }
    try {
      return operation.apply(storedKey(table, key)) ? Status.OK : Status.NOT_FOUND;
    } catch (RocksDBException | NotARecordException | ShieldException e) {
      failures.accept(e);
      return Status.ERROR;
    }
  }

  private static byte[] storedKey(String table, String key) {
    return (table + SEPARATOR + key).getBytes(UTF_8);
  }
}
