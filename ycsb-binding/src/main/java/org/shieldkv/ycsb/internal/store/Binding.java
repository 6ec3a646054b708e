package org.shieldkv.ycsb.internal.store;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/** A binding that hands each operation to a {@link RecordStore}. */
public abstract class Binding extends DB {
  /** Null before {@code init} and after {@code cleanup}. */
  protected abstract @Nullable DB store();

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
    DB store = store();
    if (store == null) {
      throw new IllegalStateException("The binding is used before init or after cleanup");
    }
    return store;
  }
}
