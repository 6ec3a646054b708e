package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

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

    assertThat(errors).contains("Backups");
    assertThat(ok("keys list")).containsPattern("1 +retired").containsPattern("2 +active");
    assertThat(ok("status ~/db")).contains(" v2 ").doesNotContain(" v1 ");
    assertThat(ok("get ~/db k")).isEqualTo("v");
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
    String key =
        Pattern.compile("\\.sst +encrypted +(\\w+)")
            .matcher(ok("status ~/db"))
            .results()
            .findFirst()
            .get()
            .group(1);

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
    refused(Exit.USAGE, "keys revoke 1234", "32 hexadecimal digits");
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
