package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.rocksdb.Options;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;

class MetricsTest extends DatabaseTestCase {
  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

  private static ObjectName name(int number) throws Exception {
    return new ObjectName("org.shieldkv:type=ShieldEnv,store=\"a,b=\\\"\\*\",number=" + number);
  }

  private long figure(String attribute) throws Exception {
    return (Long) server.getAttribute(name(1), attribute);
  }

  private ShieldEnv watched(ShieldSettings.Builder settings) {
    return own(ShieldEnv.open(settings.store("a,b=\"*").set("shield.jmx", "true").build()));
  }

  @Test
  void bytesKeysAndDamageAreCounted() throws Exception {
    Options options = watched(SETTINGS.toBuilder()).applyTo(plainOptions());
    fill(options, 100);
    long before = figure("AuthenticationFailures");
    assertThat(figure("BytesEncrypted")).isGreaterThan(figure("KeysIssued"));
    assertThat(figure("KeysIssued")).isGreaterThanOrEqualTo(files().size());
    assertThat(figure("MasterKeyAgeSeconds")).isEqualTo(-1);

    Path table = files(".sst").get(0);
    byte[] stored = Files.readAllBytes(table);
    stored[stored.length - 1] ^= 1;
    Files.write(table, stored);
    assertFails(Reason.DAMAGED, () -> open(options));

    assertThat(figure("AuthenticationFailures")).isGreaterThan(before);
    assertThat(figure("KeysResolved")).isPositive();
    assertThat(figure("BytesDecrypted")).isPositive();
  }

  @Test
  void aKeyringTellsTheAgeOfItsActiveVersion() throws Exception {
    ShieldSettings.Builder settings =
        ShieldSettings.load(Path.of("src/test/fixtures/format-1/shield.properties")).toBuilder();
    watched(settings);

    assertThat(figure("MasterKeyAgeSeconds")).isGreaterThan(3600);
  }

  @Test
  void eachInstanceHasTheLowestFreeNumberUntilItIsClosed() throws Exception {
    ShieldEnv first = watched(SETTINGS.toBuilder());
    watched(SETTINGS.toBuilder());
    first.close();

    assertThat(server.queryNames(new ObjectName("org.shieldkv:*"), null))
        .contains(name(2))
        .doesNotContain(name(1));
    watched(SETTINGS.toBuilder());
    assertThat(server.isRegistered(name(1))).isTrue();
  }
}
