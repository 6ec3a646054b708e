package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.CassandraValueMergeOperator;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.DbPath;
import org.rocksdb.MergeOperator;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.TtlDB;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.records.PutCommand;
import org.shieldkv.rocksdb.ShieldEnv;

/** put, get, delete and scan. */
class RecordCommandsTest extends CommandTestCase {
  private ShieldSettings settings;

  private interface Application {
    void run(Options options, String path) throws Exception;
  }

  @BeforeEach
  void makeKeyring() throws IOException {
    settings = useKeyring("config");
  }

  private void asApplication(Application application) throws Exception {
    try (ShieldEnv shield = ShieldEnv.open(settings);
        Options options = shield.applyTo(new Options().setCreateIfMissing(true))) {
      application.run(options, temp.resolve("db").toString());
    }
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @Test
  void aRecordIsPutReadAndDeleted() throws IOException {
    shield(Exit.OK, List.of("put", "~/db", "grüße", "two words"));
    assertThat(ok("get ~/db grüße")).isEqualTo("two words");

    ok("delete ~/db grüße");
    refused(Exit.NOT_FOUND, "get ~/db grüße", "No such key");
  }

  @Test
  void anyBytesGoInAndComeOutOfAPipeUnchanged() {
    input = new byte[100_000];
    new Random(1).nextBytes(input);

    ok("put ~/db photo");
    ok("get ~/db photo");

    assertThat(output).isEqualTo(input);
  }

  @Test
  void aValueCannotDriveATerminalOrBreakALineOfAScan() {
    ok("put ~/db --hex 610962 1b5b324a0aff");

    assertThat(ok("scan ~/db")).isEqualTo("a\\tb\t\\x1b[2J\\n\\xff\n");
    assertThat(ok("scan ~/db --hex")).isEqualTo("610962\t1b5b324a0aff\n");
    terminal = true;
    assertThat(ok("get ~/db a\tb")).isEqualTo("\\x1b[2J\n\\xff\n");
  }

  @Test
  void keysAndValuesMayLookLikeOptionsOrFiles() {
    ok("put ~/db -- --help @~/config");

    assertThat(ok("get ~/db -- --help")).isEqualTo("@" + temp + "/config");
  }

  @Test
  void aScanKeepsToItsBounds() throws Exception {
    asApplication(
        (options, path) -> {
          try (RocksDB db = RocksDB.open(options, path)) {
            for (String key : List.of("a", "b1", "b2", "b3", "c")) {
              db.put(bytes(key), bytes("v"));
            }
          }
        });

    assertThat(ok("scan ~/db --from b2 --to c")).isEqualTo("b2\tv\nb3\tv\n");
    assertThat(ok("scan ~/db --prefix b --limit 2")).isEqualTo("b1\tv\nb2\tv\n");
    assertThat(ok("scan ~/db --prefix b --from b3")).isEqualTo("b3\tv\n");
    assertThat(ok("scan ~/db --limit 0")).isEmpty();
  }

  @Test
  void theSavedComparatorMergeOperatorAndFamiliesAreUsed() throws Exception {
    asApplication(
        (options, path) -> {
          options.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR);
          try (MergeOperator append = new StringAppendOperator('+');
              RocksDB db = RocksDB.open(options.setMergeOperator(append), path);
              ColumnFamilyHandle users =
                  db.createColumnFamily(new ColumnFamilyDescriptor(bytes("users")))) {
            db.merge(bytes("a"), bytes("1"));
            db.merge(bytes("a"), bytes("2"));
            db.put(users, bytes("ann"), bytes("x"));
          }
        });

    ok("put ~/db b 3");
    ok("put ~/db -c users bob y");

    assertThat(ok("scan ~/db")).isEqualTo("b\t3\na\t1+2\n");
    assertThat(ok("scan ~/db -c users")).isEqualTo("ann\tx\nbob\ty\n");
    refused(Exit.NOT_FOUND, "put ~/db -c Users k v", "default, users");
  }

  @Test
  void aDatabaseThatNeedsItsApplicationsCodeIsRefused() throws Exception {
    asApplication(
        (options, path) -> {
          try (MergeOperator own = new CassandraValueMergeOperator(1)) {
            RocksDB.open(options.setMergeOperator(own), path).close();
          }
        });

    refused(Exit.UNSUPPORTED, "put ~/db k v", "CassandraValueMergeOperator");
    refused(Exit.UNSUPPORTED, "get ~/db k", "CassandraValueMergeOperator");
  }

  @Test
  void aDatabaseWithSeveralPathsIsRefusedEvenIfItsTablesAreAllThere() throws Exception {
    asApplication(
        (options, path) -> {
          options.setDbPaths(List.of(new DbPath(Path.of(path), 0), new DbPath(Path.of(path), 1)));
          try (RocksDB db = RocksDB.open(options, path);
              CompactRangeOptions second = new CompactRangeOptions().setTargetPathId(1)) {
            db.put(bytes("k"), bytes("v"));
            db.compactRange(db.getDefaultColumnFamily(), null, null, second);
          }
        });

    refused(Exit.UNSUPPORTED, "get ~/db k", "db_paths");
    refused(Exit.UNSUPPORTED, "put ~/db k w", "db_paths");
  }

  @Test
  void aTtlDatabaseIsReadWithoutItsTimestampsAndNeverWritten() throws Exception {
    asApplication(
        (options, path) -> {
          try (TtlDB db = TtlDB.open(options, path)) {
            db.put(bytes("k"), bytes("value"));
          }
        });

    assertThat(ok("get ~/db k")).isEqualTo("value");
    refused(Exit.UNSUPPORTED, "put ~/db k v", "TtlDB");
  }

  @Test
  void anOpenDatabaseIsReadButNotWritten() throws Exception {
    asApplication(
        (options, path) -> {
          try (RocksDB db = RocksDB.open(options, path)) {
            db.put(bytes("k"), bytes("live"));

            assertThat(ok("get ~/db k")).isEqualTo("live");
            shield(Exit.CONFLICT, "put ~/db k other");
            assertThat(db.get(bytes("k"))).isEqualTo(bytes("live"));
          }
        });
  }

  @Test
  void eachWrongKeyHasItsMessageAndChangesNothing() throws IOException {
    ok("put ~/db k v");

    write("passphrase", "wrong horse");
    refused(Exit.KEY, "put ~/db k w", "passphrase");
    assertThat(errors).doesNotContain("horse");
    useKeyring("other");
    refused(Exit.KEY, "put ~/db k w", "keyring");
    Files.delete(temp.resolve("other.ring"));
    refused(Exit.SETTINGS, "get ~/db k", "shield keys init");
    environment.clear();
    refused(Exit.SETTINGS, "get ~/db k", "--config");
    assertThat(ok("get ~/db k --config ~/config")).isEqualTo("v");
  }

  @Test
  void aPlaintextDatabaseIsRefused() throws IOException, RocksDBException {
    RocksDB.open(temp.resolve("db").toString()).close();

    refused(Exit.PLAINTEXT, "put ~/db k v", "shield encrypt");
  }

  @Test
  void putNeverMakesADatabaseAmongOtherFiles() throws IOException {
    refused(Exit.CONFLICT, "put ~ k v", "neither a database nor empty");
    refused(Exit.NOT_FOUND, "delete ~/absent k", "no database");

    ok("put ~/db k v");
    Files.delete(temp.resolve("db/CURRENT"));
    refused(Exit.DAMAGED, "put ~/db k w", "CURRENT");
  }

  @Test
  void aMistakeOnTheCommandLineDoesNotRepeatTheValue() throws IOException {
    refused(Exit.USAGE, "put ~/db key top secret", "Too many arguments");
    assertThat(errors).doesNotContain("secret");
    refused(Exit.USAGE, "put ~/db --hex 6b secret", "hexadecimal");
    assertThat(errors).doesNotContain("secret");
    refused(Exit.USAGE, "put ~/db k \ufffd", "UTF-8");
    refused(Exit.USAGE, "statsu ~/db", "status");
    input = new byte[(PutCommand.MAX_INPUT_MEBIBYTES << 20) + 1];
    refused(Exit.USAGE, "put ~/db k", "64 MiB");
  }
}
