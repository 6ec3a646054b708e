package org.shieldkv.server.internal.store.rocksdb;

import java.io.IOException;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.rocksdb.internal.OwnedDatabase;
import org.shieldkv.server.internal.store.backend.BackendConfig;

/** What the two back ends on RocksDB are opened with. */
final class RocksTuning {
  private static final long MAX_MEMTABLE_BYTES = 64 << 20;
  private static final int MIN_BLOB_BYTES = 4096;
  private static final int BLOOM_BITS_PER_KEY = 10;
  private static final int MAX_OPEN_FILES = 4096;

  private RocksTuning() {}

  /** Makes the database's parent folder, and options that {@code owner} closes. */
  static Options prepare(BackendConfig backend, OwnedDatabase owner) {
    try {
      PrivateFiles.createFolders(PrivateFiles.folderOf(backend.folder()));
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, "The store's database failed: " + IoErrors.describe(e), e);
    }
    long cacheBytes = backend.cacheBytes();
    long memtableBytes = Math.min(cacheBytes, MAX_MEMTABLE_BYTES);
    return owner
        .own(new Options())
        .setCreateIfMissing(true)
        .setMaxOpenFiles(MAX_OPEN_FILES)
        // The state changes seldom, and would otherwise keep a gigabyte of logs alive.
        .setMaxTotalWalSize(4 * memtableBytes)
        // Values are encrypted before they get here.
        .setCompressionType(CompressionType.NO_COMPRESSION)
        .setTableFormatConfig(
            new BlockBasedTableConfig()
                .setBlockCache(owner.own(new LRUCache(cacheBytes)))
                .setFilterPolicy(owner.own(new BloomFilter(BLOOM_BITS_PER_KEY))))
        .setWriteBufferSize(memtableBytes)
        .setTargetFileSizeBase(2 * memtableBytes)
        .setMaxBytesForLevelBase(8 * memtableBytes)
        .setEnableBlobFiles(true)
        .setMinBlobSize(MIN_BLOB_BYTES)
        .setEnableBlobGarbageCollection(true);
  }
}
