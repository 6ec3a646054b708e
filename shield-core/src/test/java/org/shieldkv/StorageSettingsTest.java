package org.shieldkv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.shieldkv.internal.settings.RoleName;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

class StorageSettingsTest {
  private static SettingValues with(String name, String value) {
    return SettingValues.of(ShieldSettings.builder().set(name, value).build());
  }

  @ParameterizedTest
  @CsvSource({
    "hdfs://namenode:8020/data, hdfs://namenode:8020/data",
    "' HDFS://cluster//My Data/ ', hdfs://cluster/My Data",
    "hdfs://cluster, hdfs://cluster",
    "hdfs:///data, hdfs:///data",
    "abfs://container@account.example/data, abfs://container@account.example/data",
    "/var//lib/./wal/, file:/var/lib/wal",
    "file:///var/wal, file:/var/wal",
    "/, file:"
  })
  void aLocationHasOneSpelling(String typed, String meant) {
    assertThat(with("shield.storage", typed).get(Setting.STORAGE)).contains(meant);
  }

  @ParameterizedTest
  @CsvSource({
    "shield.storage, hdfs:/namenode/data",
    "shield.storage, hdfs:",
    "shield.storage, hdfs://user:secret@namenode/data",
    "shield.storage, hdfs://namenode/data/../secret",
    "shield.storage.logs, file://secret/wal",
    "shield.server.paths, '/secret,,/data'",
    "shield.server.roles, 'keys, secret'",
    "shield.storage.cache.bytes, 2000g",
    "shield.storage.lock.timeout, 11m",
    "shield.hadoop.principal, a secret"
  })
  void aBadValueIsRefusedByNameAndNotRepeated(String name, String value) {
    assertThatThrownBy(() -> with(name, value))
        .isInstanceOf(ShieldException.class)
        .hasMessageStartingWith(name + " must")
        .hasMessageNotContaining("secret");
  }

  @Test
  void listsAndSizesAreReadAsPeopleWriteThem(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("worker.properties"),
            "shield.server.paths = hdfs://cluster/a b , local,\r\nshield.server.roles=Compaction, KEYS\r\nshield.storage.cache.bytes=20 GiB\r\n");

    SettingValues values = SettingValues.of(ShieldSettings.load(file));

    assertThat(values.get(Setting.SERVER_PATHS))
        .contains(List.of("hdfs://cluster/a b", "file:" + folder.resolve("local")));
    assertThat(values.roles()).containsExactly(RoleName.KEYS, RoleName.COMPACTION);
    assertThat(values.get(Setting.TABLE_CACHE_BYTES)).contains(20L << 30);
  }
}
