package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.shieldkv.cli.internal.command.Exit;

/** The commands on a {@code shield://} folder. The local disk is under it here. */
class RootCommandsTest extends CommandTestCase {
  private static final String HFILE = "data/orders/f/0123456789abcdef0123456789abcdef";
  private static final String LOG = "oldWALs/server.1700000000";
  private static final String SECRET = "two tickets to Lisbon ".repeat(500);

  @BeforeEach
  void fillARootWithPlaintext() throws IOException {
    useKeyring("settings");
    Files.writeString(
        temp.resolve("settings"), "shield.fs.underlying=file\n", StandardOpenOption.APPEND);
    for (String name : List.of(HFILE, LOG, "data/orders/recovered.edits/1.seqid")) {
      Files.createDirectories(stored(name).getParent());
      Files.writeString(stored(name), name.endsWith("seqid") ? "" : SECRET);
    }
  }

  @Test
  void filesBehindALinkedFolderAreNotTakenForTheRoots() throws IOException {
    Path outside = Files.createDirectory(temp.resolve("outside"));
    Path notes = Files.writeString(outside.resolve("notes"), "precious");
    Files.createSymbolicLink(stored("data/planted"), outside);

    refused(Exit.IO, "encrypt shield://~/root", "it is a link");
    assertThat(notes).hasContent("precious");
  }

  @Test
  void aRootIsEncryptedRekeyedAndDecrypted() throws IOException {
    assertThat(files("plaintext")).isEqualTo(2);
    shield(Exit.PLAINTEXT, "verify shield://~/root");
    assertThat(ok("encrypt shield://~/root")).contains("Encrypted 2 files");
    assertThat(ok("encrypt shield://~/root")).contains("Encrypted 0 files");
    assertThat(List.of(files("plaintext"), files("encrypted"), files("empty")))
        .containsExactly(0, 2, 1);
    assertThat(stored(HFILE)).content(ISO_8859_1).doesNotContain("Lisbon");

    ok("keys rotate");
    refused(Exit.CONFLICT, "keys retire 1 shield://~/root", "still needs master version 1");
    assertThat(ok("rekey shield://~/root")).contains("Rekeyed 2 files");
    ok("keys retire 1 shield://~/root");
    assertThat(ok("verify shield://~/root --strict")).contains("Checked 2 files", "0 errors");

    ok("decrypt shield://~/root file://~/plain");
    assertThat(List.of(HFILE, LOG))
        .allSatisfy(name -> assertThat(temp.resolve("plain/" + name)).hasContent(SECRET));
    refused(Exit.CONFLICT, "decrypt shield://~/root file://~/plain", "exists");
  }

  @Test
  void aFolderThatIsNoRootAndHasNoEncryptedFileVouchesForNoKey() throws IOException {
    ok("keys rotate");
    Files.createDirectory(temp.resolve("empty"));
    refused(Exit.CONFLICT, "keys retire 1 shield://~/empty", "no encrypted file");
    refused(Exit.CONFLICT, "keys retire 1 shield://~/root", "no encrypted file");

    ok("encrypt shield://~/root");
    refused(Exit.CONFLICT, "keys retire 1 shield://~/root shield://~/empty", "empty is no root");
    ok("keys retire 1 shield://~/root");
    refused(Exit.CONFLICT, "keys destroy 1 shield://~/empty --skip-waiting-time", "is no root");
    Files.createDirectory(temp.resolve("empty/WALs"));
    ok("keys destroy 1 shield://~/root --wal-dir shield://~/empty --skip-waiting-time");
  }

  @Test
  void damageIsNamedAndNothingIsMadeOfIt() throws IOException {
    ok("encrypt shield://~/root");
    byte[] bytes = Files.readAllBytes(stored(HFILE));
    bytes[5000] ^= 1;
    Files.write(stored(HFILE), bytes);
    ok("keys rotate");

    assertThat(shield(Exit.DAMAGED, "verify shield://~/root")).contains(HFILE, "1 error");
    assertThat(shield(Exit.DAMAGED, "rekey shield://~/root")).contains(HFILE, "Rekeyed 1 file,");
    assertThat(stored(HFILE)).hasBinaryContent(bytes);
    assertThat(shield(Exit.DAMAGED, "decrypt shield://~/root file://~/plain")).contains(HFILE);
    assertThat(temp).isDirectoryNotContaining("glob:**/plain*");
  }

  @Test
  void anUpgradedRootMissesAFileUntilThatIsAccepted() throws IOException {
    refused(Exit.PLAINTEXT, "upgrade shield://~/root", "shield encrypt");
    ok("encrypt shield://~/root");
    assertThat(ok("anchor status shield://~/root")).contains("no pins");
    assertThat(ok("upgrade shield://~/root")).contains("is in format 2");
    assertThat(ok("anchor status shield://~/root")).contains("agree with each other");

    ok("keys rotate");
    ok("rekey shield://~/root");
    ok("keys retire 1 shield://~/root");
    Files.delete(stored(HFILE));
    assertThat(shield(Exit.DAMAGED, "verify shield://~/root")).contains(HFILE + " is missing");
    refused(Exit.DAMAGED, "decrypt shield://~/root file://~/plain", "is missing");

    assertThat(ok("anchor accept shield://~/root --reason Lost")).contains(HFILE + " counts as");
    ok("verify shield://~/root --strict");
  }

  @Test
  void mistakesAreRefused() throws IOException {
    refused(Exit.NOT_FOUND, "status shield://~/missing", "does not exist");
    refused(Exit.USAGE, "encrypt hdfs:///hbase", "Name the host");
    refused(Exit.USAGE, "rekey shield://~/root shield://other/root", "only shield:// folders");
    refused(Exit.USAGE, "decrypt shield://~/root ~/plain", "URI");
    refused(
        Exit.CONFLICT, "decrypt shield://~/root file://~/root/data/plain", "lies in the source");
    Files.writeString(stored("hbase.version"), "8");
    refused(Exit.CONFLICT, "encrypt shield://~/root", "--wal-dir");
    refused(Exit.CONFLICT, "encrypt shield://~/root/data", "whole root");
    Files.createDirectories(temp.resolve("logs/MasterData/WALs"));
    Files.createFile(Files.createDirectories(temp.resolve("logs/WALs/server")).resolve("server.1"));
    refused(Exit.CONFLICT, "encrypt shield://~/root --wal-dir shield://~/logs", "Stop HBase");
  }

  /** With this module's libraries, which are only a part of HBase's. */
  @Test
  void filesOfTheRegionStoreAreDecryptedIntoHFiles() throws IOException {
    FileUtils.copyDirectory(
        new File("../shield-hbase/src/test/fixtures/format-1"), temp.resolve("export").toFile());
    Files.writeString(
        temp.resolve("export/settings"),
        "shield.fs.underlying=file\nshield.key.file=" + temp.resolve("export/key"));

    assertThat(ok("decrypt shield://~/export/root file://~/plain --config ~/export/settings"))
        .contains("Decrypted 6 files");
    assertThat(FileUtils.listFiles(temp.resolve("plain/archive").toFile(), null, true))
        .filteredOn(file -> !file.getName().endsWith(".crc"))
        .hasSize(4)
        .allSatisfy(file -> assertThat(file).content(ISO_8859_1).startsWith("DATABLK*"));
  }

  private Path stored(String name) {
    return temp.resolve("root").resolve(name);
  }

  private int files(String state) {
    JsonObject status =
        JsonParser.parseString(ok("status shield://~/root --json")).getAsJsonObject();
    return status.getAsJsonObject("totals").getAsJsonObject(state).get("files").getAsInt();
  }
}
