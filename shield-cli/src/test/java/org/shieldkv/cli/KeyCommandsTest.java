package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.rocksdb.ShieldEnv;

/** keys and rekey. */
class KeyCommandsTest extends CommandTestCase {
  @Test
  void initMakesAKeyringOnce() throws IOException {
    write("passphrase", "\ufeffpäss\r\n");
    write("config", "shield.keyring=keys/ring\r\nshield.passphrase.file=passphrase\r\n");

    assertThat(ok("keys init --config ~/config")).contains("Back it up");

    refused(Exit.CONFLICT, "keys init --config ~/config", "ring");
    write("passphrase", "päss");
    assertThat(ok("--config ~/config keys list")).containsPattern("1 +active");
  }

  @Test
  void aVersionIsRetiredOnlyWhenNothingNeedsIt() throws IOException {
    useKeyring("config");
    ok("put ~/db k v");
    refused(Exit.CONFLICT, "keys retire 1 ~/db", "active");

    ok("keys rotate");
    refused(Exit.CONFLICT, "keys retire 1 ~/db", "still needs master version 1");
    refused(Exit.USAGE, "keys retire 1", "--unchecked");
    ok("rekey ~/db");
    ok("keys retire 1 ~/db");

    assertThat(errors).contains("a backup or checkpoint that you did not name");
    assertThat(ok("keys list")).containsPattern("1 +retired").containsPattern("2 +active");
    assertThat(ok("status ~/db")).contains(" v2 ").doesNotContain(" v1 ");
    assertThat(ok("get ~/db k")).isEqualTo("v");
  }

  @Test
  void aForgottenBackupIsReadAgainAfterARestoreAndIsNotDestroyedBySlip() throws IOException {
    useKeyring("config");
    ok("put ~/db k v");
    ok("put ~/backup k old");
    ok("keys rotate");
    ok("rekey ~/db");
    refused(Exit.CONFLICT, "keys destroy 1 ~/db --skip-waiting-time", "retire it first");
    ok("keys retire 1 ~/db");

    refused(Exit.KEY, "get ~/backup k", "shield keys restore 1");
    refused(Exit.CONFLICT, "keys destroy 1 ~/db", "30 days", "--skip-waiting-time");
    refused(Exit.USAGE, "keys destroy 1 --skip-waiting-time", "--unchecked");
    refused(Exit.CONFLICT, "keys destroy 1 ~/db ~/backup --skip-waiting-time", "still needs");
    ok("keys restore 1");
    assertThat(ok("get ~/backup k")).isEqualTo("old");

    ok("rekey ~/backup");
    ok("keys retire 1 ~/db ~/backup");
    ok("keys destroy 1 ~/db ~/backup --skip-waiting-time");
    assertThat(ok("keys list")).containsPattern("1 +destroyed");
    refused(Exit.CONFLICT, "keys restore 1", "gone");
    assertThat(ok("get ~/backup k")).isEqualTo("old");
  }

  @Test
  void aKeyThatAFileNeedsIsRevokedOnlyUncheckedAndCanBeReinstated() throws IOException {
    useKeyring("config");
    ok("put ~/db k v");
    String key = keyOfTable();
    write("on-hdfs", Files.readString(temp.resolve("config")) + "shield.storage=file:///db");

    refused(Exit.USAGE, "keys revoke " + key, "--unchecked");
    refused(
        Exit.CONFLICT,
        "keys revoke " + key.toUpperCase(Locale.ROOT) + " ~/db",
        "still needs key",
        ".sst");
    ok("keys revoke " + "ab".repeat(16) + " ~/db");
    ok("keys revoke " + key + " --unchecked --config ~/on-hdfs");
    refused(Exit.KEY, "get ~/db k", "revoked");

    ok("keys reinstate " + key);
    assertThat(ok("get ~/db k")).isEqualTo("v");
    shield(Exit.NOT_FOUND, "keys reinstate " + key);
  }

  @Test
  void rekeyMovesTheFilesOfAnotherKeyThatHasTheActiveNumber() throws Exception {
    ShieldSettings old = useKeyring("old");
    Files.copy(temp.resolve("old.ring"), temp.resolve("restored.ring"));
    String restored = "shield.keyring=restored.ring\nshield.passphrase.file=passphrase\n";
    write("restored", restored);
    write("move", restored + "shield.key.previous=old");
    ok("keys rotate");
    ok("put ~/db k v");
    ok("keys rotate --config ~/restored");
    ok("put ~/mixed k v");
    ok("put ~/mixed l w --config ~/move");

    assertThat(ok("status ~/mixed").lines().filter(line -> line.matches("Under .* v2 .id .*")))
        .hasSize(2);
    refused(Exit.KEY, "get ~/db k --config ~/restored", "another key under that number");
    try (ShieldEnv shield = ShieldEnv.open(old);
        Options options = shield.applyTo(new Options());
        RocksDB running = RocksDB.open(options, temp.resolve("db").toString())) {
      shield(Exit.CONFLICT, "rekey ~/db --config ~/move");
      assertThat(errors).contains("could not read the new files");
      assertThat(running.get(new byte[] {'k'})).containsExactly('v');
    }
    ok("rekey ~/db ~/mixed --config ~/move");

    assertThat(ok("get ~/db k --config ~/restored")).isEqualTo("v");
    ok("verify ~/mixed --config ~/restored");
  }

  private String keyOfTable() {
    return Pattern.compile("\\.sst +encrypted +(\\w+)")
        .matcher(ok("status ~/db"))
        .results()
        .findFirst()
        .get()
        .group(1);
  }

  @Test
  void aStandbyVersionIssuesNothingUntilItIsActivated() throws IOException {
    useKeyring("config");

    ok("keys rotate --standby");
    ok("put ~/db k v");
    assertThat(ok("status ~/db")).doesNotContain(" v2 ");

    ok("keys activate 2");
    ok("put ~/db k w");
    assertThat(ok("status ~/db")).contains(" v2 ");
    assertThat(ok("rekey ~/db --master-version 1")).doesNotContain("Rekeyed 0");
    assertThat(ok("status ~/db")).doesNotContain(" v1 ");
  }

  @Test
  void aLeakedKeyIsRevokedAndItsOldFileRefused() throws IOException {
    useKeyring("config");
    ok("put ~/db k v");
    Path table = first(".sst");
    Path stolen = Files.copy(table, temp.resolve("stolen"));
    String key = keyOfTable();

    assertThat(ok("rekey ~/db --key-id " + key)).contains("is revoked", "Rekeyed 1 file,");

    assertThat(ok("keys list")).contains("Revoked: " + key);
    assertThat(ok("get ~/db k")).isEqualTo("v");
    Files.copy(stolen, table, StandardCopyOption.REPLACE_EXISTING);
    refused(Exit.KEY, "get ~/db k", "revoked");
  }

  @Test
  void rekeyingByAgeTakesOnlyOldFiles() throws IOException {
    useKeyring("config");
    ok("put ~/db k v");
    Files.setLastModifiedTime(
        first(".sst"), FileTime.from(Instant.now().minus(Duration.ofDays(100))));

    assertThat(ok("rekey ~/db --older-than 90d")).contains("Rekeyed 1 file,");
    refused(Exit.USAGE, "rekey ~/db --older-than 90", "90d");
    refused(Exit.USAGE, "rekey ~/db --older-than 90d --master-version 1", "only one");
    refused(Exit.USAGE, "keys revoke 1234 ~/db", "32 hexadecimal digits");
  }

  @Test
  void afterPasswdOnlyTheNewPassphraseOpensTheData() throws IOException {
    useKeyring("config");
    ok("put ~/db k v");
    write("new", "battery staple\n");

    ok("keys passwd --new-passphrase-file ~/new");

    refused(Exit.KEY, "get ~/db k", "passphrase");
    write("passphrase", "battery staple");
    assertThat(ok("get ~/db k")).isEqualTo("v");
  }
}
