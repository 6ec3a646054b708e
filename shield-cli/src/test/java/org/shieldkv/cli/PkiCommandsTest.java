package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.server.internal.pki.AuthorityKey;

/** How the key of the certificate authority is kept. */
class PkiCommandsTest extends CommandTestCase {
  @Test
  void theKeyMovesFromItsRandomPassphraseToAKeyringAndFollowsARotation() throws IOException {
    useKeyring("config");
    assertThat(ok("pki init ~/pki/")).contains(temp + "/pki.passphrase");
    refused(Exit.USAGE, "pki protect ~/pki", "--new-passphrase-file");

    refused(Exit.CONFLICT, "keys destroy 1 ~/pki/ca.key", "not a SHIELD file");
    ok("pki protect ~/pki --new-key-source");
    ok("keys rotate");
    refused(Exit.CONFLICT, "keys retire 1 ~/pki/ca.key", "needs master version 1", "pki protect");
    ok("pki protect ~/pki --key-source --new-key-source");
    ok("keys retire 1 ~/pki/ca.key");
    ok("keys restore 1");
    ok("keys retire 1 --unchecked");

    refused(Exit.SETTINGS, "pki issue ~/pki a", "--key-source");
    refused(
        Exit.USAGE, "pki issue ~/pki a --key-source --passphrase-file ~/passphrase", "just one");
    ok("pki issue ~/pki a --key-source");
    assertThat(errors).isEmpty();
  }

  @Test
  void aPlainKeyFromAnEarlierReleaseWorksWithAWarningUntilItIsProtected() throws Exception {
    ok("pki init ~/pki");
    AuthorityKey key = new AuthorityKey(temp.resolve("pki"));
    Files.write(key.file(), Pem.encode("PRIVATE KEY", key.open(null).getEncoded()));
    Files.delete(key.passphraseFile());
    ok("pki issue ~/pki a");
    assertThat(errors).contains("shield pki protect");

    write("new", "battery staple\n");
    ok("pki protect ~/pki --new-passphrase-file ~/new");

    refused(Exit.SETTINGS, "pki renew ~/pki a", "--passphrase-file");
    write("new", "\ufeffbattery staple\r\n");
    ok("pki renew ~/pki a --passphrase-file ~/new");
    assertThat(errors).isEmpty();
  }
}
