package org.shieldkv.bench.internal.trial;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException;
import org.shieldkv.ycsb.internal.store.RecordStore;
import org.shieldkv.ycsb.internal.store.Values;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/**
 * The binding's operations with their results checked, for one thread.
 *
 * <p>YCSB's {@code dataintegrity} costs several times what a read does, and would make all
 * contenders look alike. Here each field starts with a checksum that binds it to its key and name,
 * and one read in {@value #VERIFY_EVERY} is verified.
 */
final class CheckedStore extends DB {
  static final int FIELDS = 10;
  static final int FIELD_BYTES = 100;

  private static final int VERIFY_EVERY = 16;

  private final RecordStore store;
  private final CRC32C crc = new CRC32C();
  private @Nullable Exception cause;
  private @Nullable String wrong;
  private long reads;

  CheckedStore(Values values) {
    this.store = new RecordStore(values, failure -> cause = failure);
  }

  /** YCSB's workloads ignore failures, so the caller asks after each operation. */
  void throwIfFailed() throws RocksDBException, WrongResultException {
    if (cause instanceof RocksDBException e) {
      throw e;
    }
    if (cause instanceof ShieldException e) {
      throw e;
    }
    if (wrong != null) {
      throw new WrongResultException(wrong);
    }
  }

  @Override
  public Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    Status status = store.read(table, key, fields, result);
    verify(key, result);
    return noted(status);
  }

  @Override
  @SuppressWarnings({"NonApiType", "JdkObsolete"}) // The signature is YCSB's.
  public Status scan(
      String table,
      String startKey,
      int count,
      @Nullable Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    Status status = store.scan(table, startKey, count, fields, result);
    // YCSB starts scans at records that exist, and is not told the keys of the others.
    verify(startKey, result.isEmpty() ? Map.of() : result.get(0));
    return noted(status);
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    return noted(store.update(table, key, stamped(key, values)));
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    return noted(store.insert(table, key, stamped(key, values)));
  }

  @Override
  public Status delete(String table, String key) {
    return noted(store.delete(table, key));
  }

  private Status noted(Status status) {
    if (!status.isOk()) {
      wrong = "an operation returned " + status.getName();
    }
    return status;
  }

  private Map<String, ByteIterator> stamped(String key, Map<String, ByteIterator> values) {
    values.replaceAll(
        (name, value) -> {
          byte[] content = value.toArray();
          ByteBuffer.wrap(content).putInt(checksum(key, name, content));
          return new ByteArrayByteIterator(content);
        });
    return values;
  }

  private void verify(String key, Map<String, ByteIterator> record) {
    if (record.size() != FIELDS) {
      wrong = "a record lacks fields";
    } else if (reads++ % VERIFY_EVERY == 0) {
      record.forEach(
          (name, value) -> {
            byte[] content = value.toArray();
            if (content.length != FIELD_BYTES
                || ByteBuffer.wrap(content).getInt() != checksum(key, name, content)) {
              wrong = "a field is not one that was written there";
            }
          });
    }
  }

  private int checksum(String key, String name, byte[] content) {
    crc.reset();
    crc.update(content, Integer.BYTES, content.length - Integer.BYTES);
    return (int) crc.getValue() ^ key.hashCode() ^ Integer.reverse(name.hashCode());
  }
}
