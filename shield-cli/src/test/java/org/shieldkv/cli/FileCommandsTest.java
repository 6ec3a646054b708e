package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.demo.DemoDatabase;
import org.shieldkv.cli.internal.maintenance.ProgressLines;

/** status, cat, verify, encrypt and decrypt. */
class FileCommandsTest extends CommandTestCase {
  @BeforeEach
  void makeKeyring() throws IOException {
    useKeyring("config");
  }

  @Test
  void statusListsEveryFileAndItsKeyWithoutASecret() throws IOException {
    ok("put ~/db k v");
    environment.clear();

    assertThat(ok("status ~/db"))
        .containsPattern("\\.sst +encrypted +\\p{XDigit}{32} +v1 +[\\d,]+\n")
        .contains("Plaintext: none");
    JsonObject json = JsonParser.parseString(ok("status ~/db --json")).getAsJsonObject();
    List<JsonObject> files =
        json.getAsJsonArray("files").asList().stream().map(JsonElement::getAsJsonObject).toList();
    assertThat(files).hasSize(temp.resolve("db").toFile().list().length - 1);
    assertThat(files).extracting(file -> file.get("keyId")).doesNotHaveDuplicates();
    for (JsonObject file : files) {
      assertThat(temp.resolve("db").resolve(file.get("name").getAsString()))
          .hasSize(file.get("bytes").getAsLong());
    }
  }

  @Test
  void aFileNameStaysTextInTheTableAndInJson() throws IOException {
    ok("put ~/db k v");
    String name = "a\u001b[2J\n\"b";
    write("db/" + name, "");

    assertThat(ok("status ~/db")).contains("Not RocksDB's: a").doesNotContain("\u001b");
    JsonObject json = JsonParser.parseString(ok("status ~/db --json")).getAsJsonObject();
    assertThat(json.getAsJsonArray("foreign").get(0).getAsString()).isEqualTo(name);
  }

  @Test
  void catDecryptsAFileAndStopsAtDamage() throws IOException {
    ok("put ~/db k v");
    assertThat(ok("cat ~/db/CURRENT")).matches("MANIFEST-\\d+\n");
    assertThat(ok("cat ~/db/LOG")).contains("RocksDB version");

    DemoDatabase.flip(first(".sst"), 1100);

    refused(Exit.DAMAGED, "cat " + first(".sst"), "1024");
    refused(Exit.PLAINTEXT, "cat ~/config", "not encrypted");
    refused(Exit.NOT_FOUND, "cat ~/absent", "absent");
  }

  @Test
  void verifyNamesTheBadFileAndPosition() throws IOException {
    ok("put ~/db k v");
    assertThat(ok("verify ~/db --strict")).endsWith("0 errors.\n");

    DemoDatabase.flip(first(".sst"), 1100);

    assertThat(shield(Exit.DAMAGED, "verify ~/db"))
        .containsPattern("error: .*" + first(".sst").getFileName() + ".* 1024")
        .endsWith("1 error.\n");
  }

  @Test
  void onlyAStrictVerifyFailsOnALogWithoutItsSeal() throws IOException {
    ok("put ~/db k v");
    Path log = temp.resolve("db/LOG");
    DemoDatabase.flip(log, Files.size(log) - 1);

    assertThat(ok("verify ~/db")).contains("warning: " + log);
    shield(Exit.DAMAGED, "verify ~/db --strict");
  }

  @Test
  void aDatabaseIsEncryptedAndDecryptedAgain() throws IOException, RocksDBException {
    try (RocksDB db = RocksDB.open(temp.resolve("db").toString())) {
      db.put("k".getBytes(UTF_8), "v".getBytes(UTF_8));
    }
    assertThat(ok("status ~/db")).containsPattern("Plaintext: \\d files");
    shield(Exit.PLAINTEXT, "verify ~/db");

    assertThat(ok("encrypt ~/db")).containsPattern("Encrypted [1-9] files");
    assertThat(ok("encrypt ~/db")).contains("Encrypted 0 files");
    assertThat(ok("status ~/db")).contains("Plaintext: none");
    assertThat(ok("get ~/db k")).isEqualTo("v");

    ok("decrypt ~/db ~/plain");
    refused(Exit.CONFLICT, "decrypt ~/db ~/plain", "exists");
    try (RocksDB db = RocksDB.open(temp.resolve("plain").toString())) {
      assertThat(db.get("k".getBytes(UTF_8))).asString(UTF_8).isEqualTo("v");
    }
  }

  @Test
  void anEmptyPathIsNotTheWorkingFolder() {
    shield(Exit.USAGE, List.of("encrypt", ""));

    assertThat(errors).contains("empty");
  }

  @Test
  void progressIsShownEveryFewSeconds() {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Iterator<Long> seconds = List.of(0L, 1L, 4L, 5L).iterator();
    ProgressLines progress =
        new ProgressLines(
            new Console(
                InputStream.nullInputStream(),
                OutputStream.nullOutputStream(),
                err,
                false,
                Map.of()),
            () -> seconds.next() * 1_000_000_000);

    for (int done = 1; done <= 3; done++) {
      progress.update("db/000007.sst", done << 20, 4 << 20);
    }

    assertThat(err.toString(UTF_8)).isEqualTo("shield: 50%, 2 of 4 MiB, at 000007.sst\n");
  }
}
