package org.shieldkv.hbase.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.rocksdb.CompressionType;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.internal.Checked;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.settings.Storages;
import org.shieldkv.rocksdb.internal.LazyStorage;
import org.shieldkv.rocksdb.internal.NativeEngine;
import org.shieldkv.rocksdb.internal.NativeLibrary;
import org.shieldkv.rocksdb.internal.NativeTables;
import org.shieldkv.rocksdb.internal.hadoop.HadoopStorage;

/** The native side of one mount: the HDFS env, and the cache that all of its regions share. */
public final class Tables implements AutoCloseable {
  private static final long DEFAULT_CACHE_BYTES = 256L << 20;

  private final Mount mount;
  private final HadoopStorage hadoop;
  private final LazyStorage storage;
  private final NativeEngine engine;
  private final NativeTables tables;

  private Tables(Mount mount) throws IOException {
    this.mount = mount;
    SettingValues values = SettingValues.of(mount.settings());
    // The mount has chosen the storage and the user, and no table was ever plaintext.
    ShieldSettings settings =
        values
            .without(Storages.settings().toArray(Setting<?>[]::new))
            .without(
                Setting.HADOOP_CONF,
                Setting.HADOOP_KEYTAB,
                Setting.HADOOP_PRINCIPAL,
                Setting.TABLE_CACHE_DIR,
                Setting.READS_PLAINTEXT)
            .toSettings();
    NativeLibrary.load(SettingValues.of(settings).nativeDir().orElse(null));
    hadoop = HadoopStorage.openWithoutChecksums(settings, mount.storage().getConf());
    storage = new LazyStorage(() -> hadoop);
    engine = new NativeEngine(settings, mount.keys(), storage);
    tables = engine.tables(values.get(Setting.HBASE_CACHE_BYTES).orElse(DEFAULT_CACHE_BYTES));
  }

  public static Tables of(FileSystem fs) throws IOException {
    return of(Support.mountOf(fs));
  }

  static Tables of(Mount mount) throws IOException {
    return mount.attachment(Tables.class, () -> new Tables(mount));
  }

  NativeTables.Writer create(Path file, int blockBytes, CompressionType compression)
      throws IOException {
    return Checked.call(() -> tables.create(locationOf(file), blockBytes, compression));
  }

  NativeTables.Reader open(Path file, long tableBytes, byte[] from, byte[] to) throws IOException {
    Supplier<NativeTables.Reader> open = () -> tables.open(locationOf(file), tableBytes, from, to);
    return Checked.call(
        () -> {
          try {
            return open.get();
          } catch (ShieldException e) {
            if (!turnToChecksumsAfter(e)) {
              throw e;
            }
            return open.get();
          }
        });
  }

  /**
   * Like HBase, it does without HDFS's checksums until it meets damage. The read that does so
   * fails, and the caller's next attempt gets a good replica.
   */
  <T> T read(Supplier<T> read) throws IOException {
    return Checked.call(
        () -> {
          try {
            return read.get();
          } catch (ShieldException e) {
            turnToChecksumsAfter(e);
            throw e;
          }
        });
  }

  /** The storage remembers a failed writer until its file is deleted through it. */
  void delete(Path file) throws IOException {
    hadoop.delete(locationOf(file).getBytes(UTF_8));
  }

  public long cachedBytes() {
    return tables.cachedBytes();
  }

  @Override
  public void close() {
    tables.close();
    engine.close();
    storage.close();
  }

  private boolean turnToChecksumsAfter(ShieldException failure) {
    boolean damaged = failure.reason() == ShieldException.Reason.DAMAGED;
    if (damaged) {
      hadoop.turnToChecksums();
    }
    return damaged;
  }

  private String locationOf(Path file) {
    return mount.stored(file).toString();
  }
}
