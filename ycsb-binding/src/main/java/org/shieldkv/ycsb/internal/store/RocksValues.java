package org.shieldkv.ycsb.internal.store;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** An open database, encrypted or not. */
public final class RocksValues implements Values {
  private static final int LOCK_STRIPES = 1024;

  private final RocksDB db;
  private final WriteOptions options;

  /** Every write takes its key's lock, or an update could undo it. */
  private final Object[] locks = new Object[LOCK_STRIPES];

  /** The caller closes both. */
  public RocksValues(RocksDB db, WriteOptions options) {
    this.db = db;
    this.options = options;
    Arrays.setAll(locks, stripe -> new Object());
  }

  @Override
  public byte @Nullable [] get(byte[] key) throws RocksDBException {
    return db.get(key);
  }

  @Override
  public List<byte[]> scan(byte[] from, byte[] to, int count) throws RocksDBException {
    List<byte[]> values = new ArrayList<>();
    try (RocksIterator rows = db.newIterator()) {
      for (rows.seek(from);
          values.size() < count && rows.isValid() && Arrays.compareUnsigned(rows.key(), to) < 0;
          rows.next()) {
        values.add(rows.value());
      }
      // isValid throws SHIELD's failures, but not RocksDB's own.
      rows.status();
    }
    return values;
  }

  @Override
  public void put(byte[] key, byte[] value) throws RocksDBException {
    synchronized (lockOf(key)) {
      db.put(options, key, value);
    }
  }

  @Override
  public void delete(byte[] key) throws RocksDBException {
    synchronized (lockOf(key)) {
      db.delete(options, key);
    }
  }

  @Override
  public boolean update(byte[] key, UnaryOperator<byte[]> change) throws RocksDBException {
    synchronized (lockOf(key)) {
      byte[] value = db.get(key);
      if (value != null) {
        db.put(options, key, change.apply(value));
      }
      return value != null;
    }
  }

  private Object lockOf(byte[] key) {
    return locks[Math.floorMod(Arrays.hashCode(key), LOCK_STRIPES)];
  }
}
