package org.shieldkv.rocksdb;

import org.apache.hadoop.conf.Configuration;
import org.shieldkv.ShieldSettings;
import org.shieldkv.rocksdb.internal.LazyStorage;
import org.shieldkv.rocksdb.internal.hadoop.HadoopStorage;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/**
 * For an application that builds its Hadoop configuration in code. {@link ShieldEnv} itself loads
 * without Hadoop.
 */
public final class ShieldOnHadoop {
  private ShieldOnHadoop() {}

  /**
   * Like {@link ShieldEnv#open(ShieldSettings)}, with a copy of {@code configuration} in place of
   * that on the class path. Unless {@code shield.hadoop.keytab} is set, all storage is reached as
   * the Hadoop user who calls this.
   */
  public static ShieldEnv open(ShieldSettings settings, Configuration configuration) {
    RemoteStorage storage = HadoopStorage.open(settings, configuration);
    return ShieldEnv.open(settings, new LazyStorage(() -> storage));
  }
}
