package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.Keyring;

class ShieldEnvTest extends DatabaseTestCase {
  private static FileHeader header(Path file) throws Exception {
    return Classification.of(file).header().orElseThrow();
  }

  @ParameterizedTest
  @EnumSource(Cipher.class)
  void everyFileIsEncryptedUnderItsOwnKey(Cipher cipher) throws Exception {
    ShieldEnv writer = own(ShieldEnv.open(SETTINGS.toBuilder().cipher(cipher).build()));
    fill(writer.applyTo(plainOptions()), 3000);

    assertAllEncrypted();
    List<FileHeader> headers = new ArrayList<>();
    for (Path file : files()) {
      headers.add(header(file));
    }
    assertThat(headers).extracting(FileHeader::keyId).doesNotHaveDuplicates();
    assertThat(headers).extracting(FileHeader::cipher).containsOnly(cipher);
    assertThat(Records.count(open(options()))).isEqualTo(3000);
  }

  @Test
  void theSearchForPlaintextFindsItInAStockDatabase() throws Exception {
    fill(plainOptions(), 100);

    assertThat(snapshot().values()).anyMatch(content -> content.contains(Records.MARKER));
  }

  @Test
  void keysThatRocksDbPrintsInItsInfoLogAreEncrypted() throws Exception {
    try (RocksDB db = open(options())) {
      Records.put(db, 0, 10);
      db.compactRange(Records.key(1), Records.key(5));
    }
    Path log = folder.resolve("db/LOG");
    String printed = HexFormat.of().formatHex(Records.key(1)).toUpperCase(Locale.ROOT);

    assertThat(new String(decrypt(log), ISO_8859_1)).contains(printed);
    assertThat(Files.readString(log, ISO_8859_1)).doesNotContain(printed);
  }

  @Test
  void aRunningDatabaseTakesUpARotationOfItsKeyring() throws Exception {
    Path config = folder.resolve("shield.properties");
    Files.writeString(
        config, "\ufeffshield.keyring = keys/ring\r\nshield.passphrase.file=pass\r\n");
    Files.writeString(folder.resolve("pass"), "\ufeffpässwörd\r\n");
    Keyring keyring = own(Keyring.create(ShieldSettings.load(config)));
    RocksDB db = open(own(ShieldEnv.open(config)).applyTo(plainOptions()));
    Records.put(db, 0, 10);
    flush(db);

    keyring.rotate();
    Records.put(db, 10, 20);
    flush(db);

    List<Path> tables = files(".sst");
    assertThat(KeyOrigin.of(header(tables.get(0)).keyId()).masterVersion()).hasValue(1);
    assertThat(KeyOrigin.of(header(tables.get(1)).keyId()).masterVersion()).hasValue(2);
    assertThat(Records.count(db)).isEqualTo(20);
  }

  @Test
  void aStoreNameMayLeaveAscii() throws Exception {
    Properties settings = new Properties();
    settings.setProperty(
        "shield.key.file", Files.writeString(folder.resolve("key"), "ab".repeat(32)).toString());
    settings.setProperty("shield.store", "注文🔒");
    settings.setProperty("other.setting", "ignored");
    Options options = own(ShieldEnv.open(settings)).applyTo(plainOptions());
    fill(options, 100);

    assertThat(header(folder.resolve("db/CURRENT")).store()).isEqualTo("注文🔒");
    assertThat(Records.count(open(options))).isEqualTo(100);
  }

  @Test
  void statisticsCountWhatWasEncryptedAndDecrypted() throws Exception {
    fill(options(), 3000);
    long tableBytes = 0;
    for (Path table : files(".sst")) {
      tableBytes += decrypt(table).length;
    }
    assertThat(shield.statistics().bytesEncrypted()).isGreaterThan(tableBytes);

    long before = shield.statistics().bytesDecrypted();
    Records.count(own(RocksDB.openReadOnly(options(), path("db"))));
    assertThat(shield.statistics().bytesDecrypted() - before).isGreaterThanOrEqualTo(tableBytes);
  }

  @Test
  void theWalBufferAndEncryptionThreadsKeepEveryRecord() throws Exception {
    ShieldSettings tuned =
        SETTINGS.toBuilder().walBufferBytes(4096).encryptThreads(3).encryptBatchBytes(4096).build();
    fill(own(ShieldEnv.open(tuned)).applyTo(plainOptions()), 5000);

    assertAllEncrypted();
    assertThat(Records.count(open(options()))).isEqualTo(5000);
  }

  @Test
  void aTableOlderThanTheMaximumKeyAgeIsRewrittenUnderANewKey() throws Exception {
    ShieldEnv ageing =
        own(ShieldEnv.open(SETTINGS.toBuilder().maxKeyAge(Duration.ofSeconds(1)).build()));
    RocksDB db = open(ageing.applyTo(plainOptions()));
    Records.put(db, 0, 100);
    flush(db);
    Path first = files(".sst").get(0);

    for (int tries = 0; Files.exists(first) && tries < 300; tries++) {
      Thread.sleep(100);
      if (!isNewestRocksJava()) {
        // It looks at the ages only after a flush.
        Records.put(db, 0, 1);
        flush(db);
        Thread.sleep(2000);
      }
    }

    assertThat(first).doesNotExist();
    assertThat(Records.count(db)).isEqualTo(100);
  }

  @Test
  void aColumnFamilyThatWouldIgnoreTheMaximumKeyAgeIsRefused() throws Exception {
    ShieldEnv ageing =
        own(ShieldEnv.open(SETTINGS.toBuilder().maxKeyAge(Duration.ofDays(1)).build()));
    DBOptions options = ageing.applyTo(own(new DBOptions()).setCreateIfMissing(true));
    ColumnFamilyOptions family = own(new ColumnFamilyOptions());
    var families = List.of(new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, family));

    assertThatThrownBy(() -> RocksDB.open(options, path("db"), families, new ArrayList<>()))
        .isInstanceOf(RocksDBException.class)
        .hasMessageContaining("periodic_compaction_seconds");

    assertThat(ageing.applyTo(family).periodicCompactionSeconds()).isEqualTo(86_400);
    own(RocksDB.open(options, path("db"), families, new ArrayList<>()));
    assertThat(ageing.applyTo(family.setPeriodicCompactionSeconds(60)).periodicCompactionSeconds())
        .isEqualTo(60);
  }
}
