package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.server.ShieldServer;

/** The guides take the same commands through to a first record. */
class SetupCommandsTest extends CommandTestCase {
  private ShieldServer start(String settings) {
    return ShieldServer.start(
        ShieldSettings.load(temp.resolve(settings)).toBuilder()
            .set("shield.server.listen", "127.0.0.1:0")
            .build());
  }

  private void dial(String folder, ShieldServer server) throws IOException {
    String name = folder + "/shield.properties";
    write(
        name,
        Files.readString(temp.resolve(name))
            .replace("example.com:1", "127.0.0.1:" + server.port()));
    environment.put("SHIELD_CONFIG", temp.resolve(name).toString());
  }

  @Test
  void keysInitMakesPrivateFilesAndNeverReplacesThem() throws IOException {
    ok("keys init ~/keys");

    for (String name : List.of("keyring", "passphrase")) {
      assertThat(Files.getPosixFilePermissions(temp.resolve("keys/" + name)))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
    refused(Exit.CONFLICT, "keys init ~/keys", "exists");
    ok("put ~/db a 1 --config ~/keys/shield.properties");
  }

  @Test
  void aHostGetsItsStoreAndNoSecretOfAnother() throws IOException {
    ok(
        "service setup ~/keys --host DB1 --host db1 --host db2 --store orders --address example.com:1");

    assertThat(temp.resolve("keys/db1").toFile().list())
        .containsOnly("shield.properties", "db1.pem", "db1.key", "ca.pem", "ca.crl");
    try (ShieldServer server = start("keys/server/shield.properties")) {
      dial("keys/db1", server);
      ok("put ~/db a 1");
      shield(Exit.KEY, "service status");
    }
  }

  @Test
  void theFirstPolicyOpensTheFirstLabelToItsUsersAlone() throws IOException {
    ok("store setup ~/guard --user alice --user bob --label plans --address example.com:1");

    try (ShieldServer server = start("guard/server/shield.properties")) {
      dial("guard/alice", server);
      ok("store put a 1 --label plans");
      shield(Exit.DENIED, "label create other");
      dial("guard/bob", server);
      assertThat(ok("store get a")).isEqualTo("1");
      dial("guard/admin", server);
      shield(Exit.DENIED, "store get a");
    }
  }

  @Test
  void aMistakeLeavesNoFolder() throws IOException {
    refused(Exit.USAGE, "service setup ~/keys --host server", "another name");
    refused(Exit.USAGE, "service setup ~/keys --host ../db1", "--host takes");
    refused(Exit.USAGE, "service setup ~/keys --host ca", "not 'ca'");
    refused(Exit.USAGE, "service setup ~/keys --host db1 --address http://a", "--address takes");
    refused(Exit.USAGE, "store setup ~/keys --user alice --label a\"b", "--label takes");

    refused(Exit.SETTINGS, "store setup ~/keys --user alice --index lmdb", "shield.server.index");

    assertThat(temp).isEmptyDirectory();
  }
}
