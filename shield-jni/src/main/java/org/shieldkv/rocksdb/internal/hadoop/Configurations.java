package org.shieldkv.rocksdb.internal.hadoop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.text.Printable;

/** Finds the Hadoop configuration. */
public final class Configurations {
  private static final List<String> FILES = List.of("core-site.xml", "hdfs-site.xml");
  private static final String FEWEST_REPLICAS =
      "dfs.client.block.write.replace-datanode-on-failure.min-replication";

  private Configurations() {}

  /** That of the class path, or if there is none there, of {@code HADOOP_CONF_DIR}. */
  public static Configuration ofProcess(SettingValues values) {
    Configuration configuration = new HdfsConfiguration();
    String folder = System.getenv("HADOOP_CONF_DIR");
    if (folder != null
        && !folder.isBlank()
        && values.get(Setting.HADOOP_CONF).isEmpty()
        && configuration.getResource(FILES.get(0)) == null) {
      add(configuration, Path.of(folder), "HADOOP_CONF_DIR");
    }
    return configuration;
  }

  /** A copy, with the files of {@code shield.hadoop.conf} added. */
  public static Configuration complete(Configuration given, SettingValues values) {
    Configuration configuration = new HdfsConfiguration(given);
    Optional<Path> folder = values.get(Setting.HADOOP_CONF);
    folder.ifPresent(path -> add(configuration, path, Setting.HADOOP_CONF.name()));
    // Hadoop's shutdown hook would close the client under the application's own.
    configuration.setBoolean("fs.automatic.close", false);
    // HDFS would fail a log that loses one of its three DataNodes, unless there is a fourth.
    String[] sources = configuration.getPropertySources(FEWEST_REPLICAS);
    if (sources == null || List.of(sources).contains("hdfs-default.xml")) {
      configuration.setInt(FEWEST_REPLICAS, 2);
    }
    return configuration;
  }

  private static void add(Configuration configuration, Path folder, String origin) {
    List<Path> files = FILES.stream().map(folder::resolve).filter(Files::isRegularFile).toList();
    if (files.isEmpty()) {
      throw new ShieldException(
          Reason.SETTINGS,
          "%s holds neither core-site.xml nor hdfs-site.xml; check %s"
              .formatted(Printable.of(folder), origin));
    }
    for (Path file : files) {
      try {
        configuration.addResource(new org.apache.hadoop.fs.Path(file.toUri()));
        configuration.size();
      } catch (RuntimeException e) {
        throw new ShieldException(
            Reason.SETTINGS, Printable.of(file) + " cannot be read: " + Calls.firstLine(e), e);
      }
    }
  }
}
