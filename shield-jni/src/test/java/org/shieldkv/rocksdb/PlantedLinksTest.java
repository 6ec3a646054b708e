package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.rocksdb.SampleDatabase.populate;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;

/** Links in a database's folder lead no write or deletion out of it. */
class PlantedLinksTest extends MaintenanceCase {
  private static final String LEFTOVER = ".shield-" + "0".repeat(32) + ".tmp";

  @ParameterizedTest
  @ValueSource(strings = {"auto", "write"})
  void aLinkNamedLikeTheNextLogDoesNotOverwriteTheKeyring(String writer) throws Exception {
    Path keyring = dir.resolve("keyring");
    byte[] before = Files.readAllBytes(keyring);
    ShieldSettings chosen = settings.toBuilder().set("shield.wal.writer", writer).build();
    try (ShieldEnv shield = ShieldEnv.open(chosen);
        Options options = new Options().setCreateIfMissing(true);
        FlushOptions flush = new FlushOptions();
        RocksDB open = RocksDB.open(shield.applyTo(options), db.toString())) {
      open.put(new byte[1], new byte[1]);
      for (int number = 1; number < 20; number++) {
        Path log = db.resolve("%06d.log".formatted(number));
        if (Files.notExists(log)) {
          Files.createSymbolicLink(log, keyring);
        }
      }
      assertThatThrownBy(() -> open.flush(flush)).hasMessageContaining("a link");
    }
    assertThat(keyring).hasBinaryContent(before);
  }

  @Test
  void maintenanceMakesNoFileThroughALinkedLock() throws Exception {
    populate(db, settings);
    Files.delete(db.resolve("LOCK"));
    Files.createSymbolicLink(db.resolve("LOCK"), dir.resolve("new"));

    assertRefused(Reason.IO, "a link", () -> rekey(Selection.outdated(), db));
    assertThat(dir.resolve("new")).doesNotExist();
  }

  @Test
  void filesBehindALinkedArchiveAreNeitherEncryptedNorDeleted() throws Exception {
    populate(db, settings);
    Path outside = Files.createDirectory(dir.resolve("outside"));
    Path log = Files.writeString(outside.resolve("000001.log"), "precious");
    Path leftover = Files.writeString(outside.resolve(LEFTOVER), "precious");
    Files.move(db.resolve("archive"), dir.resolve("aside"));
    Files.createSymbolicLink(db.resolve("archive"), outside);

    assertRefused(Reason.IO, "it is a link", () -> encrypt(db));
    assertThat(List.of(log, leftover)).allSatisfy(file -> assertThat(file).hasContent("precious"));
  }

  @Test
  void anArchiveThatBecomesALinkMeanwhileRedirectsNoRewrite() throws Exception {
    populate(db, SampleDatabase.STOCK);
    Path archive = db.resolve("archive");
    Files.writeString(archive.resolve("000001.log"), "archived");
    Path outside = Files.createDirectory(dir.resolve("outside"));
    Path log = Files.writeString(outside.resolve("000001.log"), "precious");
    Progress swap =
        (file, done, total) -> {
          try {
            if (!Files.isSymbolicLink(archive)) {
              Files.move(archive, dir.resolve("aside"));
              Files.createSymbolicLink(archive, outside);
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };

    assertRefused(Reason.IO, "it is a link", () -> maintenance.encrypt(Location.of(db), swap));
    assertThat(log).hasContent("precious");
  }
}
