package org.shieldkv.internal.hadoop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;

/** The files of Hadoop's configuration folder that one kind of client reads. */
public enum SiteFiles {
  STORAGE("hdfs-site.xml"),
  KMS("ssl-client.xml");

  private static final String CORE = "core-site.xml";

  private final String ownFile;

  SiteFiles(String ownFile) {
    this.ownFile = ownFile;
  }

  /** Adds those of {@code HADOOP_CONF_DIR}, unless the settings or the class path have any. */
  public void addFromEnvironment(Configuration configuration, HadoopConfig hadoop) {
    String folder = System.getenv("HADOOP_CONF_DIR");
    if (folder != null
        && !folder.isBlank()
        && hadoop.folder().isEmpty()
        && configuration.getResource(CORE) == null) {
      add(configuration, Path.of(folder), "HADOOP_CONF_DIR");
    }
  }

  /** Adds those of {@code shield.hadoop.conf}, if that is set. */
  public void addFromSettings(Configuration configuration, HadoopConfig hadoop) {
    hadoop.folder().ifPresent(folder -> add(configuration, folder, "shield.hadoop.conf"));
  }

  private void add(Configuration configuration, Path folder, String origin) {
    // The folder may be meant for the storage alone.
    if (Stream.of(CORE, STORAGE.ownFile, ownFile)
        .map(folder::resolve)
        .noneMatch(Files::isRegularFile)) {
      throw new ShieldException(
          Reason.SETTINGS,
          "%s holds neither %s nor %s; check %s"
              .formatted(Printable.of(folder), CORE, ownFile, origin));
    }
    for (Path file :
        Stream.of(CORE, ownFile).map(folder::resolve).filter(Files::isRegularFile).toList()) {
      try {
        configuration.addResource(new org.apache.hadoop.fs.Path(file.toUri()));
        configuration.size();
      } catch (RuntimeException e) {
        throw new ShieldException(
            Reason.SETTINGS, Printable.of(file) + " cannot be read: " + IoErrors.firstLine(e), e);
      }
    }
  }
}
