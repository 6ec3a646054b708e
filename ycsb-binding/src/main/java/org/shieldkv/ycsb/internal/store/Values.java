package org.shieldkv.ycsb.internal.store;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/** A store of bytes under {@link RecordStore}. Thread-safe. */
public interface Values {
  byte @Nullable [] get(byte[] key) throws RocksDBException;

  /** The values of up to {@code count} keys, before {@code to}. */
  List<byte[]> scan(byte[] from, byte[] to, int count) throws RocksDBException;

  void put(byte[] key, byte[] value) throws RocksDBException;

  void delete(byte[] key) throws RocksDBException;

  /** No other write comes between the read and the put. Returns false if there is no value. */
  boolean update(byte[] key, UnaryOperator<byte[]> change) throws RocksDBException;
}
