package org.shieldkv.internal.hadoop;

import java.nio.file.Path;
import java.util.Optional;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** The {@code shield.hadoop} settings. It needs no class of Hadoop. */
public record HadoopConfig(Optional<Path> folder, Optional<Keytab> keytab) {
  public static final HadoopConfig NONE = new HadoopConfig(Optional.empty(), Optional.empty());

  /** Whom to log in as. */
  public record Keytab(String principal, Path file) {}

  public static HadoopConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    Keytab keytab = null;
    if (values.get(Setting.HADOOP_KEYTAB).isPresent()
        || values.get(Setting.HADOOP_PRINCIPAL).isPresent()) {
      keytab =
          new Keytab(
              values.require(Setting.HADOOP_PRINCIPAL, Setting.HADOOP_KEYTAB.name()),
              values.require(Setting.HADOOP_KEYTAB, Setting.HADOOP_PRINCIPAL.name()));
    }
    return new HadoopConfig(values.get(Setting.HADOOP_CONF), Optional.ofNullable(keytab));
  }
}
