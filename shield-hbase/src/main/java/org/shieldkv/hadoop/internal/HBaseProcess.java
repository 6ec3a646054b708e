package org.shieldkv.hadoop.internal;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** What this process has of HBase. It links against none of it, since most programs have none. */
final class HBaseProcess {
  private static final String SERVER = "org.apache.hadoop.hbase.regionserver.HRegionServer";
  private static final String VERSION = "org.apache.hadoop.hbase.util.VersionInfo";

  private HBaseProcess() {}

  /**
   * Whether a master or a region server runs here, and not only a tool that has their classes. Each
   * registers the metrics of its RPC server before it opens a file system.
   */
  static boolean isServer() {
    return Stream.of("Master,sub=IPC", "RegionServer,sub=IPC")
        .anyMatch(name -> DefaultMetricsSystem.instance().getSource(name) != null);
  }

  /** Empty unless the classes of HBase's servers are on the class path. */
  static Optional<String> serverVersion(Configuration configuration) {
    ClassLoader loader = configuration.getClassLoader();
    if (loader == null || loader.getResource(SERVER.replace('.', '/') + ".class") == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          String.valueOf(loader.loadClass(VERSION).getMethod("getVersion").invoke(null)));
    } catch (ReflectiveOperationException e) {
      return Optional.of("of an unknown version");
    }
  }
}
