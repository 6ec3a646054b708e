package org.shieldkv.internal.anchor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;

@Tag("extended")
class ZooKeeperAnchorTest extends AnchorContract {
  private TestingServer zooKeeper;

  @BeforeEach
  void start() throws Exception {
    Map<String, Object> loopback = Map.of("clientPortAddress", "127.0.0.1");
    File data = temp.resolve("zk").toFile();
    zooKeeper =
        new TestingServer(
            new InstanceSpec(data, -1, -1, -1, false, -1, -1, -1, loopback, "127.0.0.1"), true);
  }

  @AfterEach
  void stop() throws IOException {
    zooKeeper.close();
  }

  @Override
  ShieldSettings.Builder settings() {
    return ShieldSettings.builder().anchor("zk://" + zooKeeper.getConnectString() + "/apps/shield");
  }

  @Override
  List<String> auditTrail() throws Exception {
    String node = "/apps/shield/anchors/" + SLOT.digest().substring(0, 2) + "/" + SLOT.digest();
    try (CuratorFramework nodes =
        CuratorFrameworkFactory.newClient(zooKeeper.getConnectString(), new RetryOneTime(100))) {
      nodes.start();
      List<String> lines = new ArrayList<>();
      for (String child : nodes.getChildren().forPath(node)) {
        lines.add(new String(nodes.getData().forPath(node + "/" + child), UTF_8));
      }
      return lines;
    }
  }

  @Test
  void anOutageIsReportedAndPasses() throws Exception {
    Anchor hasty = addTo(open(settings().set("shield.service.timeout", "1s")), 2);
    Anchor patient = open(settings().set("shield.service.timeout", "60s"));
    zooKeeper.stop();

    assertRefused(Reason.UNAVAILABLE, () -> hasty.read(SLOT)).hasMessageContaining("ZooKeeper");
    zooKeeper.restart();

    assertThat(addTo(patient, 1).read(SLOT)).hasSize(3);
  }

  @Test
  void aPasswordKeepsOthersOut() throws Exception {
    Path password = Files.writeString(temp.resolve("password"), "open sesame\r\n");
    addTo(open(settings().set("shield.anchor.password.file", password.toString())), 1);

    Anchor stranger = open();
    assertRefused(Reason.SETTINGS, () -> stranger.replace(SLOT, new byte[1], NONE))
        .hasMessageContaining("shield.anchor.password.file");
  }
}
