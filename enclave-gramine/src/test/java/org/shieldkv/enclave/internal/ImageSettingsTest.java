package org.shieldkv.enclave.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

class ImageSettingsTest {
  private static final String SETTINGS =
      """
      shield.server.roles=store
      shield.server.dir=data
      shield.anchor=./anchor
      shield.key.file=data/../key
      shield.tls.ca=pki/ca.pem
      shield.server.users=CN=(\\\\w+),O=Caf\u00e9 \\#1 -> $1
      """;

  @TempDir Path temp;

  @Test
  void trustRootsMoveIntoTheImageAndOtherValuesStayAsTheyAre() throws IOException {
    ImageSettings settings = read(SETTINGS);
    SettingValues inside =
        SettingValues.of(
            ShieldSettings.load(Files.writeString(temp.resolve("inside"), settings.toText())));

    assertThat(inside.get(Setting.TLS_CA)).contains(Path.of("/shield-enclave/conf/shield.tls.ca"));
    assertThat(inside.get(Setting.USERS)).isEqualTo(settings.values.get(Setting.USERS));
    assertThat(inside.get(Setting.MAPS_WAL)).contains(false);
    assertThat(settings.copies)
        .containsExactly(Map.entry("shield.tls.ca", temp.resolve("pki/ca.pem")));
    assertThat(settings.folders).containsExactly(temp.resolve("anchor"), temp.resolve("data"));
    assertThat(settings.files).containsExactly(temp.resolve("key"));
    assertThat(read("\ufeff# saved elsewhere\r\n" + SETTINGS.replace("\n", " \r\n")).toText())
        .isEqualTo(settings.toText());
  }

  @Test
  void theRevocationListIsMeasuredAndTheHostsFileCanAddToIt() throws IOException {
    Path list = Files.writeString(Files.createDirectory(temp.resolve("pki")).resolve("ca.crl"), "");

    ImageSettings settings = read(SETTINGS);

    assertThat(settings.copies).containsEntry("shield.tls.ca.crl", list);
    assertThat(settings.files).contains(list);
    assertThat(settings.toText()).contains("shield.tls.crl=" + list + "\n");
  }

  @Test
  void theValueLogsStayOutsideAndHadoopsSettingsAreMeasured() throws IOException {
    Path site =
        Files.writeString(
            Files.createDirectory(temp.resolve("hadoop")).resolve("hbase-site.xml"), "");
    ImageSettings settings =
        read(
            SETTINGS
                + "shield.server.index=hbase\nshield.server.values=logs\nshield.hadoop.conf=hadoop");
    assertThat(settings.folders).contains(temp.resolve("logs")).doesNotContain(site.getParent());
    assertThat(settings.copies).containsEntry("hbase-site.xml", site);
    assertThat(settings.toText()).contains("shield.hadoop.conf=/shield-enclave/conf\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "shield.native.dir=lib",
        "shield.hadoop.conf=hadoop",
        "shield.passphrase.env=SECRET",
        "shield.storage=hdfs://nn/db",
        "shield.key.previous=old"
      })
  void aSettingThatWouldLetTheHostSteerIsRefused(String line) {
    assertThatThrownBy(() -> read(SETTINGS + line))
        .hasMessageContaining("cannot be used under Gramine");
  }

  private ImageSettings read(String text) throws IOException {
    return new ImageSettings(Files.writeString(temp.resolve("server.properties"), text), false);
  }
}
