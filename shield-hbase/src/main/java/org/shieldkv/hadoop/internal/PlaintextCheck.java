package org.shieldkv.hadoop.internal;

import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.HadoopSyntax;

/** Refuses a configuration that would leave data unprotected without saying so. */
final class PlaintextCheck {
  private static final Pattern ON_DISK = Pattern.compile("(?i)(files?|mmap|pmem):.*");
  private static final Pattern HAS_SCHEME = Pattern.compile("[^/:]+:");

  private PlaintextCheck() {}

  static void check(MountConfig config, Configuration configuration) {
    if (!config.withoutEffect().isEmpty()) {
      throw new ShieldException(
          Reason.SETTINGS,
          config.withoutEffect().get(0) + " has no effect under shield://; remove it");
    }
    checkExport(config, configuration);
    if (!isShield(configuration.getTrimmed("hbase.rootdir", ""), configuration, "")) {
      return;
    }
    DefaultCoprocessors.add(configuration);
    for (String name : List.of(HadoopSyntax.WAL_DIR, HadoopSyntax.SNAPSHOT_DIR)) {
      String folder = configuration.getTrimmed(name, "");
      if (!folder.isEmpty() && !Mount.isShield(folder)) {
        requireAllowed(config, name, "Make it a shield:// URI");
      }
    }
    if (ON_DISK.matcher(configuration.getTrimmed(HadoopSyntax.BUCKET_CACHE, "")).matches()) {
      requireAllowed(config, HadoopSyntax.BUCKET_CACHE, "Set it to offheap");
    }
  }

  /**
   * A task of {@code ExportSnapshot} opens its source before it copies a file; see
   * shield-default.xml.
   */
  private static void checkExport(MountConfig config, Configuration job) {
    String target = job.getTrimmed(HadoopSyntax.EXPORT_TARGET, "");
    String source = job.getTrimmed("snapshot.export.input.root", Mount.SCHEME + ":/");
    if (!target.isEmpty()
        && isShield(source, job, "exportsnapshot.from.")
        && !isShield(target, job, "exportsnapshot.to.")) {
      requireAllowed(config, HadoopSyntax.EXPORT_TARGET, "Give -copy-to a shield:// URI");
    }
  }

  /** A location without a scheme is on the default file system, which a prefix may override. */
  private static boolean isShield(String location, Configuration configuration, String prefix) {
    if (location.isEmpty() || HAS_SCHEME.matcher(location).lookingAt()) {
      return Mount.isShield(location);
    }
    return Mount.isShield(
        configuration.getTrimmed(
            prefix + "fs.defaultFS", configuration.getTrimmed("fs.defaultFS", "")));
  }

  private static void requireAllowed(MountConfig config, String name, String remedy) {
    if (!config.plaintextPlaces().contains(name)) {
      throw new ShieldException(
          Reason.SETTINGS,
          "%s would hold plaintext. %s, or if that storage is trusted, list it in shield.hbase.allow.plaintext"
              .formatted(name, remedy));
    }
  }
}
