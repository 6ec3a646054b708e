package org.shieldkv.server.internal.store.valuelog.untrusted;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushOptions;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.OwnedDatabase;

/** Plain RocksDB. It needs no log of its own, since a sync is a flush. */
public final class RocksStore implements UntrustedStore {
  private static final int MEMTABLE_BYTES = 16 << 20;
  private static final int CACHE_BYTES = 16 << 20;

  /** Below the size of a page, so that a get reads only one. */
  private static final int BLOCK_BYTES = 1024;

  private static final int BLOOM_BITS_PER_KEY = 10;
  private static final int MAX_OPEN_FILES = 1024;

  private interface Action {
    void run() throws RocksDBException;
  }

  private final OwnedDatabase owned = new OwnedDatabase();
  private final RocksDB db;
  private final WriteOptions unlogged;
  private final FlushOptions waiting;

  public RocksStore(Path folder) {
    RocksDB.loadLibrary();
    unlogged = owned.own(new WriteOptions()).setDisableWAL(true);
    waiting = owned.own(new FlushOptions()).setWaitForFlush(true);
    Options options =
        owned
            .own(new Options())
            .setCreateIfMissing(true)
            .setCompressionType(CompressionType.NO_COMPRESSION)
            .setWriteBufferSize(MEMTABLE_BYTES)
            .setMaxOpenFiles(MAX_OPEN_FILES)
            .setKeepLogFileNum(2)
            .setOptimizeFiltersForHits(true)
            .setTableFormatConfig(
                new BlockBasedTableConfig()
                    .setBlockSize(BLOCK_BYTES)
                    // Indexes and filters would otherwise take memory that grows with the store.
                    .setIndexType(org.rocksdb.IndexType.kTwoLevelIndexSearch)
                    .setPartitionFilters(true)
                    .setCacheIndexAndFilterBlocks(true)
                    .setBlockCache(owned.own(new LRUCache(CACHE_BYTES)))
                    .setFilterPolicy(owned.own(new BloomFilter(BLOOM_BITS_PER_KEY))));
    try {
      db = owned.own(RocksDB.open(options, folder.toString()));
    } catch (RocksDBException e) {
      close();
      throw failure(e);
    }
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    try {
      return db.get(key);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    run(() -> db.put(unlogged, key, value));
  }

  @Override
  public void delete(byte[] key) {
    run(() -> db.delete(unlogged, key));
  }

  @Override
  public void sync() {
    run(() -> db.flush(waiting));
  }

  @Override
  public void compact() {
    run(db::compactRange);
  }

  @Override
  public void close() {
    owned.close();
  }

  private static void run(Action action) {
    try {
      action.run();
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  private static ShieldException failure(RocksDBException e) {
    return new ShieldException(
        Reason.IO,
        "The index's RocksDB failed: " + Printable.of(String.valueOf(e.getMessage())),
        e);
  }
}
