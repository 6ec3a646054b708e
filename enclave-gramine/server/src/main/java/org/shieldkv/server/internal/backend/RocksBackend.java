package org.shieldkv.server.internal.backend;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.LRUCache;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.rocksdb.ShieldStatistics;

/** Anchored, encrypted RocksDB in {@code shield.server.dir}, with large values in blob files. */
final class RocksBackend implements Backend {

  private static final byte[] STATE_FAMILY = "state".getBytes(US_ASCII);

  private static final long MAX_MEMTABLE_BYTES = 64 << 20;
  private static final int MIN_BLOB_BYTES = 4096;
  private static final int BLOOM_BITS_PER_KEY = 10;
  private static final int MAX_OPEN_FILES = 4096;

  private interface Operation<T extends @Nullable Object> {
    T run() throws RocksDBException;
  }

  private final ShieldEnv shield;
  private final Deque<AbstractNativeReference> owned = new ArrayDeque<>();
  private final List<ColumnFamilyHandle> families = new ArrayList<>();
  private final RocksDB db;
  private final WriteOptions synced;
  private final WriteOptions unsynced;

  /** Closing a database under a running call would crash the JVM. */
  private final ReadWriteLock use = new ReentrantReadWriteLock();

  private volatile @Nullable ShieldException failure;

  /** Creates the store if neither the folder nor the anchor knows of one. */
  RocksBackend(SettingValues values) {
    shield = ShieldEnv.open(values.toSettings());
    try {
      PrivateFiles.createFolders(values.require(Setting.SERVER_DIR, "The store role"));
      synced = own(new WriteOptions()).setSync(true);
      unsynced = own(new WriteOptions());
      db =
          own(
              open(
                  Backends.folderOf(values),
                  Backends.anchorNameOf(values),
                  values.get(Setting.STORE_CACHE_BYTES).orElse(Backends.DEFAULT_CACHE_BYTES)));
      families.forEach(owned::push);
    } catch (RocksDBException | IOException | RuntimeException e) {
      release();
      throw translate(e);
    }
  }

  @Override
  public byte @Nullable [] get(Space space, byte[] key) {
    return this.<byte @Nullable []>run(() -> db.get(family(space), key));
  }

  @Override
  public void scan(Space space, byte[] from, byte[] to, Visitor visitor) {
    run(
        () -> {
          try (ReadOptions options = new ReadOptions();
              Slice end = to.length == 0 ? null : new Slice(to);
              RocksIterator rows =
                  db.newIterator(
                      family(space), end == null ? options : options.setIterateUpperBound(end))) {
            rows.seek(from);
            while (rows.isValid() && visitor.visit(rows.key(), rows.value())) {
              rows.next();
            }
            // An iterator that meets damage looks as if it had reached the end.
            rows.status();
            return true;
          }
        });
  }

  @Override
  public void write(Space space, List<Edit> edits, boolean sync) {
    run(
        () -> {
          try (WriteBatch batch = new WriteBatch()) {
            for (Edit edit : edits) {
              byte[] value = edit.value();
              if (value == null) {
                batch.delete(family(space), edit.key());
              } else {
                batch.put(family(space), edit.key(), value);
              }
            }
            db.write(sync ? synced : unsynced, batch);
            return true;
          } catch (RocksDBException e) {
            failure = translate(e);
            throw e;
          }
        });
  }

  @Override
  public void compact() {
    run(
        () -> {
          try (CompactRangeOptions options = new CompactRangeOptions()) {
            options.setBottommostLevelCompaction(
                CompactRangeOptions.BottommostLevelCompaction.kForceOptimized);
            for (ColumnFamilyHandle family : families) {
              db.compactRange(family, null, null, options);
            }
            return true;
          }
        });
  }

  @Override
  public Traffic traffic() {
    ShieldStatistics statistics = shield.statistics();
    return new Traffic(statistics.bytesEncrypted(), statistics.bytesDecrypted());
  }

  @Override
  public void close() {
    use.writeLock().lock();
    try {
      failure = new ShieldException(Reason.CLOSED, "The store is closed");
      release();
    } finally {
      use.writeLock().unlock();
    }
  }

  private RocksDB open(Path folder, String anchorName, long cacheBytes) throws RocksDBException {
    long memtableBytes = Math.min(cacheBytes, MAX_MEMTABLE_BYTES);
    ColumnFamilyOptions family =
        own(new ColumnFamilyOptions())
            // Values are encrypted before they get here.
            .setCompressionType(CompressionType.NO_COMPRESSION)
            .setTableFormatConfig(
                new BlockBasedTableConfig()
                    .setBlockCache(own(new LRUCache(cacheBytes)))
                    .setFilterPolicy(own(new BloomFilter(BLOOM_BITS_PER_KEY))))
            .setWriteBufferSize(memtableBytes)
            .setTargetFileSizeBase(2 * memtableBytes)
            .setMaxBytesForLevelBase(8 * memtableBytes)
            .setEnableBlobFiles(true)
            .setMinBlobSize(MIN_BLOB_BYTES)
            .setEnableBlobGarbageCollection(true);
    shield.applyTo(family);
    DBOptions options =
        own(new DBOptions())
            .setCreateIfMissing(true)
            .setCreateMissingColumnFamilies(true)
            .setMaxOpenFiles(MAX_OPEN_FILES)
            // The state changes seldom, and would otherwise keep a gigabyte of logs alive.
            .setMaxTotalWalSize(4 * memtableBytes);
    return RocksDB.open(
        shield.applyTo(options, anchorName),
        folder.toString(),
        List.of(
            new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, family),
            new ColumnFamilyDescriptor(STATE_FAMILY, family)),
        families);
  }

  private ColumnFamilyHandle family(Space space) {
    return families.get(space == Space.RECORDS ? 0 : 1);
  }

  private <T extends @Nullable Object> T run(Operation<T> operation) {
    use.readLock().lock();
    try {
      ShieldException earlier = failure;
      if (earlier != null) {
        throw new ShieldException(earlier.reason(), String.valueOf(earlier.getMessage()));
      }
      return operation.run();
    } catch (RocksDBException e) {
      throw translate(e);
    } finally {
      use.readLock().unlock();
    }
  }

  private <T extends AbstractNativeReference> T own(T reference) {
    owned.push(reference);
    return reference;
  }

  private void release() {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
    shield.close();
  }

  private static ShieldException translate(Exception failure) {
    if (failure instanceof ShieldException e) {
      return e;
    }
    Reason reason = Reason.IO;
    if (failure instanceof RocksDBException e) {
      boolean corrupt =
          e.getStatus() != null && e.getStatus().getCode() == org.rocksdb.Status.Code.Corruption;
      reason = ShieldEnv.reasonOf(e).orElse(corrupt ? Reason.DAMAGED : Reason.IO);
    }
    String cause =
        failure instanceof IOException e
            ? IoErrors.describe(e)
            : Printable.of(String.valueOf(failure.getMessage()));
    return new ShieldException(reason, "The store's database failed: " + cause, failure);
  }
}
