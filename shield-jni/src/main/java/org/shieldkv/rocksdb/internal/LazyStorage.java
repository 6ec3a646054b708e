package org.shieldkv.rocksdb.internal;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.rocksdb.internal.hadoop.HadoopStorage;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/** Loads Hadoop when a location first needs it, so that a local database runs without. */
public final class LazyStorage implements AutoCloseable {
  private final Supplier<RemoteStorage> opener;
  private @Nullable RemoteStorage storage;
  private boolean closed;

  public LazyStorage(Supplier<RemoteStorage> opener) {
    this.opener = opener;
  }

  /** With the Hadoop configuration that the settings or the class path give. */
  public static LazyStorage of(ShieldSettings settings) {
    return new LazyStorage(() -> HadoopStorage.open(settings));
  }

  public synchronized RemoteStorage get() {
    if (closed) {
      throw new ShieldException(Reason.CLOSED, "This ShieldEnv is closed; open another");
    }
    if (storage == null) {
      NativeLibrary.requireNewest("A location with a scheme");
      try {
        storage = opener.get();
      } catch (NoClassDefFoundError e) {
        throw new ShieldException(
            Reason.UNSUPPORTED,
            "A location with a scheme needs hadoop-common and hadoop-hdfs-client, of org.apache.hadoop, on the class path; add those dependencies",
            e);
      }
    }
    return storage;
  }

  /** Gives a location of the settings the default authority, if it needs one. */
  public String qualify(String location) {
    return location.startsWith(StorageLocations.LOCAL) ? location : get().qualify(location);
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (storage != null) {
      storage.close();
    }
  }
}
