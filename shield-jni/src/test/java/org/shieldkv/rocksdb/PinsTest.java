package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompactRangeOptions.BottommostLevelCompaction;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.OptionsUtil;
import org.rocksdb.PlainTableConfig;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteOptions;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.format.ChannelFile;
import org.shieldkv.internal.format.ChunkedWriter;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.NewFile;
import org.shieldkv.keys.KeySource;

/** With no setting, the files of a database vouch for each other. */
class PinsTest extends DatabaseTestCase {
  private static final String BLOBS = "enable_blob_files=true min_blob_size=100";

  private Path db() {
    return folder.resolve("db");
  }

  private Path last(String part) throws IOException {
    List<Path> named = StoredFiles.named(db(), part);
    return named.get(named.size() - 1);
  }

  private void spoil(String how) throws IOException {
    switch (how) {
      case "no CURRENT" -> Files.delete(last("CURRENT"));
      case "no log" -> Files.delete(last(".log"));
      case "an empty log" -> StoredFiles.cut(last(".log"), 0);
      case "a flip in the log" -> StoredFiles.flip(last(".log"), Files.size(last(".log")) - 400);
      case "a flip in the manifest" ->
          StoredFiles.flip(last("MANIFEST"), Files.size(last("MANIFEST")) - 260);
      default -> throw new IllegalArgumentException(how);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "no CURRENT",
        "no log",
        "an empty log",
        "a flip in the log",
        "a flip in the manifest"
      })
  void aRefusedFolderCanBeAcceptedSalvagedOrDestroyed(String how) throws Exception {
    fill(options(), 100);
    spoil(how);
    StoredFiles.copy(db(), folder.resolve("salvaged"));
    StoredFiles.copy(db(), folder.resolve("destroyed"));
    assertRefused(options(), SETTINGS, "db");
    assertFails(Reason.DAMAGED, () -> shield.anchorOf(path("db")).status());

    shield.anchorOf(path("db")).accept("The disk is failing");
    ShieldEnv salvaging = own(ShieldEnv.open(SETTINGS.toBuilder().salvage(true).build()));
    int salvaged = count(salvaging.applyTo(plainOptions()), "salvaged");
    RocksDB.destroyDB(path("destroyed"), options());

    assertThat(count(options(), "db")).isBetween(90, 100).isEqualTo(salvaged);
    assertThat(new String(decrypt(db().resolve("AUDIT")), UTF_8))
        .contains("anchor-accept", "The disk is failing");
    assertThat(count(options(), "salvaged")).isEqualTo(salvaged);
    assertThat(folder.resolve("destroyed")).doesNotExist();
    RocksDB.destroyDB(path("db"), options());
    assertThat(db()).doesNotExist();
  }

  @Test
  void acceptingWritesNothingWhereThereIsNoDatabaseOrNoKey() throws Exception {
    Files.createDirectory(folder.resolve("empty"));
    fill(options(), 100);
    Map<Path, String> before = snapshot();
    ShieldEnv stranger = own(ShieldEnv.open(SETTINGS.toBuilder().store("other").build()));

    assertFails(Reason.CONFLICT, () -> shield.anchorOf(path("empty")).accept(""));
    assertFails(Reason.KEY, () -> stranger.anchorOf(path("db")).accept(""));

    assertThat(snapshot()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {".sst", ".log", "MANIFEST", "OPTIONS"})
  void aSiblingsFileIsRefusedWithPlainTablesToo(String part) throws Exception {
    Options options = options().setTableFormatConfig(new PlainTableConfig().setHashTableRatio(0));
    fill(options, 100);
    Path sibling = Files.move(db(), folder.resolve("sibling"));
    fill(options, 100);
    Files.copy(sibling.resolve(last(part).getFileName()), last(part), REPLACE_EXISTING);

    if (part.equals("OPTIONS")) {
      ConfigOptions config = own(new ConfigOptions().setEnv(shield.env()));
      assertFails(
          Reason.DAMAGED,
          () ->
              OptionsUtil.loadLatestOptions(
                  config, path("db"), own(new DBOptions()), new ArrayList<>()));
      assertThat(verify(SETTINGS, "db").problems()).hasSize(1);
    } else {
      assertRefused(options, SETTINGS, "db");
    }
  }

  @Test
  void aFileThatCopiesAnothersIdIsRefusedBeforeAndAfterARekey() throws Exception {
    fill(options("", BLOBS), 100);
    Path blob = last(".blob");
    byte[] content = decrypt(blob);
    NewFile sameId =
        new NewFile(
            blob.toString(),
            SETTINGS.store(),
            Cipher.AES_256_GCM,
            Classification.of(blob).header());
    Files.delete(blob);
    try (KeySource anyKey = SETTINGS.openKeySource();
        ChannelFile out = new ChannelFile(FileChannel.open(blob, CREATE_NEW, WRITE));
        ChunkedWriter forger = ChunkedWriter.create(out, sameId, anyKey)) {
      forger.append(content, 0, content.length);
      forger.finish();
    }

    assertFails(Reason.DAMAGED, () -> count(options("", BLOBS), "db"))
        .hasMessageContaining("poses as it");
    try (Maintenance maintenance = Maintenance.open(SETTINGS)) {
      maintenance.rekey(
          List.of(Location.of(db())), Selection.olderThan(Duration.ZERO), Progress.NONE);
      assertFails(
          Reason.DAMAGED,
          () -> maintenance.decrypt(Location.of(db()), folder.resolve("plain"), Progress.NONE));
    }
    assertFails(Reason.DAMAGED, () -> count(options("", BLOBS), "db"))
        .hasMessageContaining("poses as it");
  }

  @ParameterizedTest
  @ValueSource(strings = {".log", ".sst", "MANIFEST"})
  void encryptDoesNotMakeAPlantedPlaintextFileGenuine(String part) throws Exception {
    fill(plainOptions(), 100);
    Path stock = StoredFiles.copy(db(), folder.resolve("stock"));
    Maintenance maintenance = own(Maintenance.open(SETTINGS));
    assertThat(maintenance.encrypt(Location.of(db()), Progress.NONE).isComplete()).isTrue();
    Path planted =
        Files.copy(stock.resolve(last(part).getFileName()), last(part), REPLACE_EXISTING);

    assertThatThrownBy(() -> count(options(), "db"))
        .hasMessageContaining("SHIELD[damaged]")
        .hasMessageNotContaining("shield encrypt");
    ShieldEnv migrating = own(ShieldEnv.open(SETTINGS.toBuilder().readsPlaintext(true).build()));
    assertFails(Reason.DAMAGED, () -> count(migrating.applyTo(plainOptions()), "db"));
    try {
      assertThat(maintenance.encrypt(Location.of(db()), Progress.NONE).problems())
          .extracting(Report.Finding::reason)
          .containsExactly(Reason.DAMAGED);
    } catch (ShieldException refused) {
      assertThat(refused.reason()).isEqualTo(Reason.DAMAGED);
    }
    assertThat(StoredFiles.plaintext(db())).containsExactly(planted);
  }

  @Test
  void anOnlineMigrationFinishesByItself() throws Exception {
    fill(plainOptions("", BLOBS), 1000);
    count(plainOptions("", BLOBS), "db");
    try (ShieldEnv migrating = ShieldEnv.open(SETTINGS.toBuilder().readsPlaintext(true).build());
        RocksDB db =
            open(
                migrating.applyTo(
                    plainOptions(
                        "",
                        BLOBS
                            + " enable_blob_garbage_collection=true blob_garbage_collection_age_cutoff=1")))) {
      db.compactRange(
          null,
          null,
          null,
          own(
              new CompactRangeOptions()
                  .setBottommostLevelCompaction(BottommostLevelCompaction.kForce)));
    }

    assertAllEncrypted();
    assertThat(verify(SETTINGS, "db").problems()).isEmpty();
    assertThat(count(options("", BLOBS), "db")).isEqualTo(1000);
  }

  @Test
  void nothingGoesAroundAnAnchor() throws Exception {
    ShieldSettings anchored = SETTINGS.toBuilder().anchor(path("anchor")).build();
    ShieldEnv env = own(ShieldEnv.open(anchored));
    Maintenance maintenance = own(Maintenance.open(anchored));
    fill(env.applyTo(plainOptions()), 100);
    Path old = StoredFiles.copy(db(), folder.resolve("old"));
    fill(plainOptions().setEnv(env.env()), 200);
    assertThat(verify(anchored, "db").problems()).isEmpty();
    deleteTree(db());
    Files.move(old, db());

    assertFails(Reason.ROLLBACK, () -> count(plainOptions().setEnv(env.env()), "db"));
    assertThat(verify(anchored, "db").problems())
        .extracting(Report.Finding::reason)
        .containsExactly(Reason.ROLLBACK);
    assertFails(
        Reason.ROLLBACK,
        () -> maintenance.decrypt(Location.of(db()), folder.resolve("plain"), Progress.NONE));
  }

  @Test
  void verifyAndDecryptFindARecordByItsName() throws Exception {
    ShieldSettings anchored = SETTINGS.toBuilder().anchor(path("anchor")).build();
    fill(own(ShieldEnv.open(anchored)).applyTo(plainOptions(), "orders"), 100);
    Maintenance maintenance = own(Maintenance.open(anchored));
    Location named = Location.of(db()).withAnchorName("orders");

    assertThat(verify(anchored, "db").isComplete()).isFalse();
    assertThat(maintenance.verify(named, Progress.NONE).problems()).isEmpty();
    maintenance.decrypt(named, folder.resolve("plain"), Progress.NONE);
    assertThat(count(plainOptions(), "plain")).isEqualTo(100);
  }

  @Test
  void writesThatBypassTheLogRaiseNoAlarmAndTheirFlushCannotBeCutOff() throws Exception {
    WriteOptions unlogged = own(new WriteOptions().setDisableWAL(true));
    long beforeFlush;
    try (RocksDB db = open(options())) {
      for (int number = 0; number < 10; number++) {
        db.put(unlogged, Records.key(number), Records.value(number));
      }
      beforeFlush = Files.size(last("MANIFEST"));
      StoredFiles.copy(db(), folder.resolve("killed"));
    }
    StoredFiles.copy(db(), folder.resolve("closed"));
    StoredFiles.cut(last("MANIFEST"), beforeFlush);

    assertThat(count(options(), "killed")).isZero();
    assertThat(count(options(), "closed")).isEqualTo(10);
    assertRefused(options(), SETTINGS, "db");
  }

  @Test
  void aFolderThatItsHostRefillsOpensAsWhatItIsNowOnceNoInstanceIsLeft() throws Exception {
    fill(options("", BLOBS), 100);
    Path first = Files.move(db(), folder.resolve("first"));
    fill(options("", BLOBS), 200);
    RocksDB stale = own(RocksDB.openReadOnly(options("", BLOBS), path("db")));
    deleteTree(db());
    Files.move(first, db());

    assertFails(Reason.DAMAGED, () -> RocksDB.listColumnFamilies(options(), path("db")))
        .hasMessageContaining("close its read-only");
    assertFails(Reason.DAMAGED, () -> count(options(), "db"));
    assertFails(Reason.DAMAGED, () -> Records.count(stale));
    stale.close();

    assertThat(count(options("", BLOBS), "db")).isEqualTo(100);
  }

  @Test
  void anOpenThatListsItsTablesFirstFindsItsLogs() throws Exception {
    String skipping = isNewestRocksJava() ? "" : "skip_checking_sst_file_sizes_on_db_open=true";
    Options options = options(skipping, "").setWalDir(path("wals"));
    fill(options, 100);

    try (RocksDB reader = RocksDB.openReadOnly(options, path("db"))) {
      assertThat(Records.count(reader)).isEqualTo(100);
    }
    assertThat(count(options, "db")).isEqualTo(100);
  }
}
