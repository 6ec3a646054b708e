package org.shieldkv.cli;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.shieldkv.cli.internal.command.Exit;

@Timeout(120)
class ProofCommandsTest extends CommandTestCase {
  private static final String SIGN = "digest ~/db --name certs --key ~/signer.key --out ~/";
  private static final String CHECK =
      "check-proof --name certs --public-key ~/signer.pub --proof ~/proof --digest ~/";

  @BeforeEach
  void writeAndSign() throws Exception {
    write("key", "ab".repeat(32));
    environment.put(
        "SHIELD_CONFIG", write("config", "shield.key.file=key\nshield.anchor=./anchor").toString());
    KeyPair pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    write("signer.key", pem("PRIVATE", pair.getPrivate().getEncoded()));
    write("signer.pub", pem("PUBLIC", pair.getPublic().getEncoded()));
    for (String key : List.of("a", "b1", "b2", "c")) {
      ok("put ~/db " + key + " one --verifiable certs");
    }
    assertThat(ok(SIGN + "first")).startsWith("Digest 1 of default/certs");
  }

  /** As an editor on Windows saves it. */
  private static String pem(String kind, byte[] der) {
    return "\ufeff-----BEGIN %s KEY-----\r\n%s\r\n-----END %s KEY-----"
        .formatted(kind, Base64.getEncoder().encodeToString(der), kind);
  }

  private String proveAndCheck(Exit expected, String digest, String query) {
    ok("prove ~/db --name certs --out ~/proof --digest ~/" + digest + " " + query);
    return shield(expected, CHECK + digest + " " + query);
  }

  @Test
  void presentAbsentDeletedAndEarlierKeysAndRangesAreProved() {
    Instant before = Instant.now();
    ok("delete ~/db b1 --verifiable certs");
    ok(SIGN + "second");

    assertThat(proveAndCheck(Exit.OK, "second", "a")).isEqualTo("one");
    proveAndCheck(Exit.NOT_FOUND, "second", "b");
    assertThat(errors).contains("proved absent");
    proveAndCheck(Exit.NOT_FOUND, "second", "b1");
    assertThat(errors).contains("proved deleted at");
    assertThat(proveAndCheck(Exit.OK, "second", "b1 --at " + before)).isEqualTo("one");
    assertThat(proveAndCheck(Exit.OK, "first", "--prefix b")).isEqualTo("b1\tone\nb2\tone\n");
    assertThat(proveAndCheck(Exit.OK, "second", "--limit 2")).isEqualTo("a\tone\nb2\tone\n");
    assertThat(ok("scan ~/db --verifiable certs --from b")).isEqualTo("b2\tone\nc\tone\n");
    assertThat(ok("get ~/db c --verifiable certs")).isEqualTo("one");
    assertThat(ok("digest ~/db --name certs --out ~/third")).startsWith("Digest 2");
    environment.clear();
    assertThat(ok(CHECK + "third --limit 2")).startsWith("a\tone");
  }

  @Test
  void aFalseProofAnOlderDigestAndAReplayAreRefused() throws IOException {
    ok(SIGN + "second --nonce 0102");
    proveAndCheck(Exit.OK, "second", "a");
    ok(CHECK + "second a --seen ~/seen --nonce 0102");

    refused(Exit.DAMAGED, CHECK + "second c", "The proof");
    refused(Exit.DAMAGED, CHECK + "first a", "another digest");
    refused(Exit.ROLLBACK, CHECK + "first a --seen ~/seen", "older");
    refused(Exit.ROLLBACK, CHECK + "second a --nonce 0103", "replay");
    refused(Exit.IO, CHECK + "missing a", "cannot be read");
  }

  @Test
  void aCheckWaitsForAnotherThatKeepsTheSameDigestFile() throws Exception {
    proveAndCheck(Exit.OK, "first", "a");
    ok(SIGN + "second");
    String line = Shield.class.getName() + " " + CHECK + "first a --seen ~/seen";
    Process late;
    try (FileChannel other = FileChannel.open(temp.resolve("seen.lock"), CREATE, WRITE)) {
      other.lock();
      late = java(temp.resolve("printed"), line.replace("~", temp.toString()).split(" "));
      assertThat(late.waitFor(3, TimeUnit.SECONDS)).isFalse();
      Files.copy(temp.resolve("second"), temp.resolve("seen"));
    }

    assertThat(late.waitFor()).isEqualTo(Exit.ROLLBACK.code());
    assertThat(temp.resolve("seen")).hasSameBinaryContentAs(temp.resolve("second"));
  }

  @Test
  void aSlipOnTheCommandLineCostsNothing() throws IOException {
    refused(Exit.CONFLICT, "digest ~/db --name certs --out ~/signer.key", "something else");
    refused(
        Exit.SETTINGS,
        "digest ~/db --name certs --key ~/signer.pub --out ~/x",
        "BEGIN PRIVATE KEY");
    refused(
        Exit.NOT_FOUND,
        "digest ~/none --name certs --key ~/signer.key --out ~/x",
        "not a database");
    refused(Exit.USAGE, CHECK + "first a --prefix a", "not both");
    refused(Exit.USAGE, CHECK + "first a --at yesterday", "--at");
    refused(Exit.USAGE, "put ~/db a two", "--verifiable");
  }
}
