package org.shieldkv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.shieldkv.ShieldException.Reason;

/** The settings of the key service, its hosts and the KMS. */
class RemoteSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "shield.service|Keys1.Example.com|[keys1.example.com:9747]",
        "shield.service|a:1, b:2 [::1]:3,|[a:1, b:2, [::1]:3]",
        "shield.server.listen|9000|127.0.0.1:9000",
        "shield.server.listen|0.0.0.0:0|0.0.0.0:0",
        "shield.server.zookeeper|ZK://a, b:2182/apps/shield/|zk://a:2181,b:2182/apps/shield",
        "shield.server.zookeeper|a:1/shield|zk://a:1/shield",
        "shield.server.admins|Root, Key Officer,|[key officer, root]",
        "SHIELD.Key.Source|Service|SERVICE"
      })
  void valuesMayBeTypedInManyWays(String name, String typed, String meant) {
    assertThat(ShieldSettings.builder().set(name, typed).build().toString())
        .endsWith("=" + meant + "]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "shield.service|https://keys:9747|without a scheme",
        "shield.service|keys:70000|host:port",
        "shield.service|keys:0|host:port",
        "shield.service|::1|[::1]:port",
        "shield.server.listen|0.0.0.0|a port",
        "shield.server.zookeeper|zk://a:2181|a node",
        "shield.server.zookeeper|zk://a/x/../y|a node",
        "shield.server.admins|a,,b|1 to 253",
        "shield.kms|kms://http@host/kms?user.name=root|key provider",
        "shield.kms.key|../keys|letters",
        "shield.key.spares|256|0 to 255",
        "shield.tls.cert|file|did you mean shield.tls."
      })
  void mistakesAreNamed(String name, String typed, String hint) {
    assertRefused(Reason.SETTINGS, () -> ShieldSettings.builder().set(name, typed))
        .hasMessageContaining(hint);
  }

  @Test
  void twoSourcesNeedToBeToldWhichIssues() {
    assertRefused(
            Reason.SETTINGS,
            ShieldSettings.builder().service("a").kms("kms://http@b/kms", "key")::build)
        .hasMessageContaining("service or kms");
  }
}
