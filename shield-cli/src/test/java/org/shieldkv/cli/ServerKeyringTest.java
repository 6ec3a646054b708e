package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.server.ShieldServer;

/** Taking keys out of the keyring that seals a key service's state. */
class ServerKeyringTest extends ServiceTestCase {
  private static final String KEYS = " --config ~/server";

  @Test
  void theStateInAFolderIsAlwaysChecked() throws IOException {
    rotateUnderARunningService("shield.server.dir=state");

    String key =
        Classification.of(temp.resolve("state/state")).header().orElseThrow().keyId().fingerprint();
    refused(Exit.CONFLICT, "keys revoke " + key + " --unchecked" + KEYS, "service reseal");
  }

  @Test
  void theStateInZooKeeperIsAlwaysChecked(@TempDir Path data) throws Exception {
    ZooKeeperServer zooKeeper = new ZooKeeperServer(data.toFile(), data.toFile(), 500);
    ServerCnxnFactory connections =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    connections.startup(zooKeeper);
    try {
      rotateUnderARunningService(
          "shield.server.zookeeper=zk://127.0.0.1:%s/shield\nshield.server.audit.file=audit"
              .formatted(connections.getLocalPort()));
    } finally {
      connections.shutdown();
      zooKeeper.getTxnLogFactory().close();
    }
  }

  @Test
  void aStateThatCannotBeCheckedIsNotPassedOver() throws IOException {
    settingsOfServer("shield.server.dir=state");
    ok("keys rotate");
    refused(Exit.NOT_FOUND, "keys retire 1 --unchecked" + KEYS, "no key service's state");
    assertThat(temp.resolve("state")).doesNotExist();

    ok("service init" + KEYS);
    Path state = temp.resolve("state/state");
    byte[] sealed = Files.readAllBytes(state);
    sealed[40] ^= 1;
    Files.write(state, sealed);
    refused(Exit.DAMAGED, "keys retire 1 --unchecked" + KEYS, "state");
  }

  private void rotateUnderARunningService(String place) throws IOException {
    ShieldSettings settings = settingsOfServer(place);
    ok("service init" + KEYS);
    try (ShieldServer server = ShieldServer.start(settings)) {
      pointAt(server.port());
      ok("service backup ~/old.backup");
      ok("keys rotate" + KEYS);
      ok("put ~/db key value --config ~/own");
      for (String command : List.of("keys retire 1 --unchecked", "keys retire 1 ~/db")) {
        shield(Exit.CONFLICT, command + KEYS);
        assertThat(errors).contains("still needs master version 1", "shield service reseal");
      }
      ok("keys retire 1 --unchecked --config ~/own");
      shield(Exit.CONFLICT, "keys destroy 1 --unchecked --skip-waiting-time" + KEYS);
      assertThat(errors).contains("shield service reseal");

      ok("service reseal");
      ok("service backup ~/new.backup");
      shield(Exit.CONFLICT, "keys destroy 1 ~/db ~/old.backup --skip-waiting-time" + KEYS);
      assertThat(errors).contains("old.backup still needs master version 1");
      ok("keys destroy 1 ~/db ~/new.backup --skip-waiting-time" + KEYS);
    }
    ShieldServer.start(settings).close();
  }

  /** The settings "own" have only its keyring. */
  private ShieldSettings settingsOfServer(String place) throws IOException {
    useKeyring("own");
    return extend(
        "server",
        "own",
        "shield.tls.certificate=pki/server.pem",
        "shield.tls.key.file=pki/server.key",
        "shield.tls.ca=pki/ca.pem",
        "shield.server.admins=admin",
        "shield.server.listen=0",
        place);
  }
}
