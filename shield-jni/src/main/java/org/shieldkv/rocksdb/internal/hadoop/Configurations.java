package org.shieldkv.rocksdb.internal.hadoop;

import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.shieldkv.internal.hadoop.ClientDefaults;
import org.shieldkv.internal.hadoop.HadoopConfig;
import org.shieldkv.internal.hadoop.SiteFiles;

/** Finds the Hadoop configuration. */
public final class Configurations {
  private static final String FEWEST_REPLICAS =
      "dfs.client.block.write.replace-datanode-on-failure.min-replication";

  private Configurations() {}

  /** That of the class path, or if there is none there, of {@code HADOOP_CONF_DIR}. */
  public static Configuration ofProcess(HadoopConfig hadoop) {
    Configuration configuration = new HdfsConfiguration();
    SiteFiles.STORAGE.addFromEnvironment(configuration, hadoop);
    return configuration;
  }

  /** A copy, with the files of {@code shield.hadoop.conf} added. */
  public static Configuration complete(Configuration given, HadoopConfig hadoop) {
    Configuration configuration = new HdfsConfiguration(given);
    SiteFiles.STORAGE.addFromSettings(configuration, hadoop);
    // Hadoop's shutdown hook would close the client under the application's own.
    configuration.setBoolean("fs.automatic.close", false);
    ClientDefaults.closePromptly(configuration);
    // HDFS would fail a log that loses one of its three DataNodes, unless there is a fourth.
    String[] sources = configuration.getPropertySources(FEWEST_REPLICAS);
    if (sources == null || List.of(sources).contains("hdfs-default.xml")) {
      configuration.setInt(FEWEST_REPLICAS, 2);
    }
    return configuration;
  }
}
