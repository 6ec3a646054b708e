package org.shieldkv.ycsb;

import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException;
import org.shieldkv.ycsb.internal.store.Binding;
import org.shieldkv.ycsb.internal.store.BindingSettings;
import org.shieldkv.ycsb.internal.store.SharedDatabase;
import site.ycsb.DB;
import site.ycsb.DBException;

/**
 * The YCSB binding for RocksDB under SHIELD. {@code docs/reference/ycsb.md} lists its properties.
 *
 * <p>YCSB makes one instance for each thread; those that name the same folder share one database.
 * It is encrypted unless {@code rocksdb.encrypt=false} is set.
 */
public final class ShieldClient extends Binding {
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
  protected @Nullable DB store() {
    return database == null ? null : database.records();
  }
}
