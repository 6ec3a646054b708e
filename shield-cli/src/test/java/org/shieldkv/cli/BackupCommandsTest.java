package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.rocksdb.ShieldEnv;

class BackupCommandsTest extends CommandTestCase {
  private ShieldSettings settings;

  @BeforeEach
  void useKeys() throws IOException {
    settings = useKeyring("config");
  }

  @Test
  void eachBackupComesBackWithItsUnflushedWrites() throws IOException {
    ok("put ~/db first 1");
    ok("put ~/db second 2");
    ok("backup ~/db ~/backups");
    ok("put ~/db third 3");
    assertThat(ok("backup ~/db ~/backups")).hasLineCount(3).isEqualTo(ok("restore ~/backups"));

    assertThat(ok("restore ~/backups ~/latest")).contains("backup 2");
    ok("restore ~/backups ~/deep/earlier --id 1");

    assertThat(ok("scan ~/latest")).isEqualTo("first\t1\nsecond\t2\nthird\t3\n");
    assertThat(ok("scan ~/deep/earlier")).isEqualTo("first\t1\nsecond\t2\n");
    ok("put ~/latest fourth 4");
    ok("verify ~/backups ~/latest ~/deep");
  }

  @Test
  void everyColumnFamilyIsInIt() throws Exception {
    try (ShieldEnv shield = ShieldEnv.open(settings);
        Options options = shield.applyTo(new Options().setCreateIfMissing(true));
        RocksDB db = RocksDB.open(options, temp + "/db");
        FlushOptions flush = new FlushOptions();
        ColumnFamilyHandle family =
            db.createColumnFamily(new ColumnFamilyDescriptor("more".getBytes(UTF_8)))) {
      db.put(family, "a".getBytes(UTF_8), "1".getBytes(UTF_8));
      db.flush(flush, family);
      db.put(family, "b".getBytes(UTF_8), "2".getBytes(UTF_8));
      shield(Exit.CONFLICT, "backup ~/db ~/backups");
    }

    ok("backup ~/db ~/backups");
    ok("restore ~/backups ~/copy");

    assertThat(ok("scan ~/copy -c more")).isEqualTo("a\t1\nb\t2\n");
  }

  @Test
  void mistakesChangeNothing() throws IOException {
    ok("put ~/db a 1");
    ok("backup ~/db ~/backups");

    refused(Exit.CONFLICT, "backup ~/backups ~/db", "other than backups");
    refused(Exit.NOT_FOUND, "backup ~/missing ~/backups", "no database");
    refused(Exit.CONFLICT, "restore ~/backups ~/db", "not empty");
    refused(Exit.NOT_FOUND, "restore ~/db ~/copy", "no backups");
    refused(Exit.NOT_FOUND, "restore ~/backups ~/copy --id 7", "no such backup");
  }

  @Test
  void aDamagedBackupGivesNoDatabase() throws IOException {
    ok("put ~/db a 1");
    ok("backup ~/db ~/backups");
    Path table = first(".sst");
    byte[] bytes = Files.readAllBytes(table);
    bytes[1100] ^= 1;
    Files.write(table, bytes);

    shield(Exit.DAMAGED, "restore ~/backups ~/copy");

    assertThat(temp.resolve("copy/CURRENT")).doesNotExist();
  }
}
