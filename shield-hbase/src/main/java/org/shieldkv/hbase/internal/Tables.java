package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.rocksdb.CompressionType;
import org.shieldkv.hadoop.internal.CheckedExceptions;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.MountConfig;
import org.shieldkv.rocksdb.internal.NativeLibrary;
import org.shieldkv.rocksdb.internal.NativeTables;

/** The native side of one mount: the cache that all of its regions share. */
public final class Tables implements AutoCloseable {

  private final Mount mount;
  private final NativeTables tables;

  private Tables(Mount mount) {
    this.mount = mount;
    NativeLibrary.loadFor(mount.settings());
    tables = new NativeTables(MountConfig.of(mount.settings()).cacheBytes());
  }

  public static Tables of(FileSystem fs) throws IOException {
    return of(SupportedFeatures.mountOf(fs));
  }

  static Tables of(Mount mount) throws IOException {
    return mount.attachment(Tables.class, () -> new Tables(mount));
  }

  /** It takes over {@code out}, which is a new file of {@code shield://}. */
  NativeTables.Writer create(
      OutputStream out, Path file, int blockBytes, CompressionType compression) throws IOException {
    return CheckedExceptions.call(
        () -> tables.create(new TableFiles.Output(out), file.toString(), blockBytes, compression));
  }

  /** {@code place} says where the file is now. */
  NativeTables.Reader open(
      CheckedExceptions.Call<Path> place, long tableBytes, byte[] from, byte[] to)
      throws IOException {
    TableFiles.Input in = new TableFiles.Input(mount, place);
    return CheckedExceptions.call(() -> tables.open(in, in.name(), tableBytes, from, to));
  }

  public long cachedBytes() {
    return tables.cachedBytes();
  }

  @Override
  public void close() {
    tables.close();
  }
}
