package org.shieldkv.ycsb;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException;
import org.shieldkv.ycsb.internal.store.BindingSettings;
import org.shieldkv.ycsb.internal.store.SharedDatabase;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * The YCSB binding for RocksDB under SHIELD. {@code docs/ycsb.md} lists its properties.
 *
 * <p>YCSB makes one instance for each thread; those that name the same folder share one database.
 * It is encrypted unless {@code rocksdb.encrypt=false} is set.
 */
public final class ShieldClient extends DB {
  private @Nullable SharedDatabase database;

  public ShieldClient() {}

  @Override
  public void init() throws DBException {
    try {
      database = SharedDatabase.acquire(BindingSettings.of(getProperties()));
    } catch (ShieldException | RocksDBException e) {
      throw new DBException(e.getMessage(), e);
    }
  }

  @Override
  public void cleanup() throws DBException {
    SharedDatabase held = database;
    database = null;
    try {
      if (held != null) {
        held.release();
      }
    } catch (RocksDBException e) {
      throw new DBException(e.getMessage(), e);
    }
  }

  @Override
  public Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    return records().read(table, key, fields, result);
  }

  @Override
  @SuppressWarnings("NonApiType") // The signature is YCSB's.
  public Status scan(
      String table,
      String startKey,
      int count,
      @Nullable Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    return records().scan(table, startKey, count, fields, result);
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    return records().update(table, key, values);
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    return records().insert(table, key, values);
  }

  @Override
  public Status delete(String table, String key) {
    return records().delete(table, key);
  }

  private DB records() {
    if (database == null) {
      throw new IllegalStateException("The binding is used before init or after cleanup");
    }
    return database.records();
  }
}
