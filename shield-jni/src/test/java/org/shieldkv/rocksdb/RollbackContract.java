package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WALRecoveryMode;
import org.rocksdb.WriteOptions;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.MiniHdfs;

/** Each attack, in each recovery mode, on whichever storage a subclass has. */
@Timeout(300)
abstract class RollbackContract extends DatabaseTestCase {
  private static final List<WALRecoveryMode> MODES =
      List.of(
          WALRecoveryMode.PointInTimeRecovery,
          WALRecoveryMode.AbsoluteConsistency,
          WALRecoveryMode.TolerateCorruptedTailRecords);

  private interface Attack {
    void on(Map<String, byte[]> files) throws Exception;
  }

  private final WriteOptions synced = own(new WriteOptions().setSync(true));
  private ShieldEnv anchored;

  abstract ShieldSettings.Builder storage();

  /** As whoever controls the storage sees it. */
  abstract FileSystem disk() throws IOException;

  /** Where the database of this name is, for RocksDB and for {@link #disk}. */
  abstract String where(String name);

  @BeforeEach
  final void anchor() {
    anchored = own(ShieldEnv.open(storage().anchor(path("anchor")).build()));
  }

  private Options blobOptions() {
    return plainOptions(
        "max_open_files=20",
        "enable_blob_files=true min_blob_size=60 disable_auto_compactions=true");
  }

  private RocksDB openAs(String name, String record) throws RocksDBException {
    return own(RocksDB.open(anchored.applyTo(blobOptions(), record), where(name)));
  }

  private void putSynced(RocksDB db, int from, int to) throws RocksDBException {
    for (int number = from; number < to; number++) {
      db.put(synced, Records.key(number), Records.value(number));
    }
  }

  /** Two tables with their blob files, and a log. */
  private void work(RocksDB db, int from) throws RocksDBException {
    for (int start = from; start < from + 20; start += 10) {
      Records.put(db, start, start + 10);
      flush(db);
    }
    putSynced(db, from + 20, from + 25);
  }

  /**
   * The files that make up the database. Those of a running one are as a crash would leave them.
   */
  private Map<String, byte[]> take(String name) throws IOException {
    Map<String, byte[]> taken = new TreeMap<>();
    for (FileStatus file : disk().listStatus(MiniHdfs.at(where(name)))) {
      if (file.getPath().getName().matches("CURRENT|MANIFEST-\\d+|\\d+\\.(log|sst|blob)")) {
        try (InputStream in = disk().open(file.getPath())) {
          taken.put(file.getPath().getName(), in.readAllBytes());
        }
      }
    }
    return taken;
  }

  private void put(String name, Map<String, byte[]> wanted) throws IOException {
    disk().mkdirs(MiniHdfs.at(where(name)));
    Map<String, byte[]> present = take(name);
    for (String file : present.keySet()) {
      if (!Arrays.equals(present.get(file), wanted.get(file))) {
        disk().delete(MiniHdfs.at(where(name) + "/" + file), false);
      }
    }
    for (String file : wanted.keySet()) {
      if (!Arrays.equals(present.get(file), wanted.get(file))) {
        try (OutputStream out = disk().create(MiniHdfs.at(where(name) + "/" + file))) {
          out.write(wanted.get(file));
        }
      }
    }
  }

  private static String last(Map<String, byte[]> files, String part) {
    return files.keySet().stream()
        .filter(name -> name.contains(part))
        .reduce((a, b) -> b)
        .orElseThrow();
  }

  /** Cuts a log just before its last data frame, so that nothing in it is damaged. */
  private static void cut(Map<String, byte[]> files, String name) {
    ByteBuffer log = ByteBuffer.wrap(files.get(name)).order(ByteOrder.LITTLE_ENDIAN);
    int lastData = 0;
    for (int at = 1024;
        at < log.limit() && log.get(at + 2) != 0;
        at += (log.getChar(at) + 23) / 4 * 4) {
      lastData = log.get(at + 2) == 2 ? at : lastData;
    }
    assertThat(lastData).isPositive();
    files.put(name, Arrays.copyOf(log.array(), lastData));
  }

  @Test
  final void everyAttackOnAClosedDatabaseIsRefusedAndLeavesItWhole() throws Exception {
    try (RocksDB db = openAs("db", "db")) {
      work(db, 0);
    }
    Map<String, byte[]> lastLife = take("db");
    put("fork", lastLife);
    Map<String, byte[]> thisLife;
    try (RocksDB db = openAs("db", "db");
        RocksDB fork =
            RocksDB.open(
                own(ShieldEnv.open(storage().build())).applyTo(blobOptions()), where("fork"))) {
      thisLife = take("db");
      work(db, 25);
      work(fork, 25);
    }
    Map<String, byte[]> newest = take("db");
    Map<String, byte[]> fork = take("fork");
    assertThat(fork.keySet()).isEqualTo(newest.keySet());
    String log = last(newest, ".log");
    String manifest = last(newest, "MANIFEST");

    Map<String, Attack> attacks = new LinkedHashMap<>();
    attacks.put("restored to an earlier life", files -> replace(files, lastLife));
    attacks.put("restored to earlier in this life", files -> replace(files, thisLife));
    attacks.put("replaced by a fork", files -> replace(files, fork));
    attacks.put("emptied", Map::clear);
    Set<String> ofTheWhole = Set.copyOf(attacks.keySet());
    attacks.put("an older CURRENT", files -> files.put("CURRENT", lastLife.get("CURRENT")));
    attacks.put("an older CURRENT with its files", files -> files.putAll(lastLife));
    attacks.put("no CURRENT", files -> files.remove("CURRENT"));
    attacks.put("an older manifest", files -> files.put(manifest, thisLife.get(manifest)));
    attacks.put("a manifest cut", files -> cut(files, manifest));
    attacks.put("a log cut", files -> cut(files, log));
    attacks.put("a log emptied", files -> files.put(log, new byte[0]));
    attacks.put("a log deleted", files -> files.remove(log));
    attacks.put("a log added", files -> files.put("000999.log", fork.get(log)));
    for (String file : List.of(log, manifest, last(newest, ".sst"), last(newest, ".blob"))) {
      attacks.put("the fork's " + file, files -> files.put(file, fork.get(file)));
    }
    String blob = last(newest, ".blob");
    attacks.put(
        "an older blob file", files -> files.put(blob, lastLife.get(last(lastLife, ".blob"))));

    for (Map.Entry<String, Attack> attack : attacks.entrySet()) {
      Map<String, byte[]> changed = new TreeMap<>(newest);
      attack.getValue().on(changed);
      put("db", changed);
      for (WALRecoveryMode mode : MODES) {
        Options options = anchored.applyTo(blobOptions().setWalRecoveryMode(mode), "db");
        assertCaught(
            attack.getKey() + ", " + mode, () -> RocksDB.open(options, where("db")).close());
      }
      assertThatThrownBy(
              () ->
                  Records.count(
                      own(
                          RocksDB.openReadOnly(
                              anchored.applyTo(blobOptions(), "db"), where("db")))))
          .as("%s, for a reader", attack.getKey())
          .hasMessageMatching("(?s).*SHIELD\\[(rollback|damaged)].*");
      assertThatThrownBy(() -> anchored.anchorOf(where("db")).named("db").status())
          .as(attack.getKey())
          .isInstanceOf(RollbackException.class);
      if (!ofTheWhole.contains(attack.getKey())) {
        assertRefusedWithoutAnAnchor(attack.getKey());
      }
    }

    put("db", newest);
    for (WALRecoveryMode mode : MODES) {
      try (RocksDB db =
          RocksDB.open(
              anchored.applyTo(blobOptions().setWalRecoveryMode(mode), "db"), where("db"))) {
        assertThat(Records.count(db)).isEqualTo(50);
      }
    }
  }

  private void assertRefusedWithoutAnAnchor(String attack) throws IOException {
    Map<String, byte[]> before = take("db");
    try (ShieldEnv unanchored = ShieldEnv.open(storage().build())) {
      Options options = unanchored.applyTo(blobOptions());
      assertThatThrownBy(() -> RocksDB.open(options, where("db")).close(), "%s", attack)
          .hasMessageContaining("SHIELD[damaged]");
      assertThatThrownBy(
              () -> {
                try (RocksDB reader = RocksDB.openReadOnly(options, where("db"))) {
                  Records.count(reader);
                }
              },
              "%s",
              attack)
          .hasMessageContaining("SHIELD[damaged]");
    }
    assertThat(take("db")).as(attack).usingRecursiveComparison().isEqualTo(before);
  }

  private static void replace(Map<String, byte[]> files, Map<String, byte[]> others) {
    files.clear();
    files.putAll(others);
  }

  private static void assertCaught(String attack, ThrowingCallable call) {
    assertThatThrownBy(call, "%s", attack)
        .isInstanceOfSatisfying(
            RocksDBException.class,
            e -> {
              assertThat(ShieldEnv.reasonOf(e)).as("%s: %s", attack, e).contains(Reason.ROLLBACK);
              RollbackException caught = ShieldEnv.rollbackOf(e).orElseThrow();
              assertThat(caught.expected()).isNotBlank().isNotEqualTo(caught.found());
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {".sst", ".blob"})
  final void aFileThatIsSwappedUnderARunningDatabaseIsRefused(String kind) throws Exception {
    for (String name : List.of("db", "other")) {
      try (RocksDB db = openAs(name, name)) {
        for (int number = 0; number < 8; number++) {
          db.put(Records.key(number), Records.bytes(name.substring(0, 2).repeat(50)));
          flush(db);
        }
      }
    }
    // Under this limit on open files, most are opened only when they are read.
    RocksDB db = openAs("db", "db");
    Map<String, byte[]> swapped = take("db");
    take("other")
        .forEach(
            (name, bytes) ->
                swapped.compute(name, (same, own) -> name.endsWith(kind) ? bytes : own));
    put("db", swapped);

    int refusals = 0;
    for (int number = 0; number < 8; number++) {
      try {
        assertThat(db.get(Records.key(number))).isEqualTo(Records.bytes("db".repeat(50)));
      } catch (RocksDBException e) {
        refusals += ShieldEnv.rollbackOf(e).isPresent() ? 1 : 0;
      }
    }
    assertThat(refusals).isGreaterThan(3);
  }

  @Test
  final void ofTwoForksOnlyOneAdvancesAndTheOldWriterIsFenced() throws Exception {
    RocksDB original = openAs("db", "db");
    putSynced(original, 0, 5);
    put("fork", take("db"));
    put("stale", take("db"));

    RocksDB fork = openAs("fork", "db");
    putSynced(fork, 5, 10);

    assertCaught("a synced write", () -> putSynced(original, 5, 6));
    assertCaught("any write after that", () -> Records.put(original, 5, 6));
    assertCaught("a flush", () -> flush(original));
    original.close();
    assertCaught("reopening", () -> openAs("db", "db"));
    assertCaught("a third copy", () -> openAs("stale", "db"));
    assertThat(Records.count(fork)).isEqualTo(10);
    putSynced(fork, 10, 11);
  }

  @Test
  final void aRestoredCopyOpensOnceItIsAcceptedAndTheNewerOneNoLonger() throws Exception {
    Map<String, byte[]> backup;
    try (RocksDB db = openAs("db", "db")) {
      work(db, 0);
      backup = take("db");
      work(db, 25);
    }
    Map<String, byte[]> newer = take("db");
    put("db", backup);

    AnchorStatus accepted = anchored.anchorOf(where("db")).named("db").accept("The disk died");

    assertThat(accepted.epoch()).isEqualTo(2);
    assertThat(accepted.pinnedFiles()).isEqualTo(4);
    assertThat(folder.resolve("anchor/audit.log"))
        .content()
        .contains("anchor-accept", "The disk died", "expected at least");
    try (RocksDB db = openAs("db", "db")) {
      assertThat(Records.count(db)).isEqualTo(25);
    }
    put("db", newer);
    assertCaught("the copy that was given up", () -> openAs("db", "db"));
  }

  @Test
  final void followersCheckTheAnchorWithoutTakingItsEpoch() throws Exception {
    assumeTrue(isNewestRocksJava(), "RocksDB 10.1 crashes when a secondary reads blobs");
    RocksDB primary = openAs("db", "db");
    work(primary, 0);
    Options following = anchored.applyTo(blobOptions().setMaxOpenFiles(-1), "db");
    RocksDB secondary = own(RocksDB.openAsSecondary(following, where("db"), where("secondary")));
    put("stale", take("db"));
    RocksDB onStale =
        own(
            RocksDB.openAsSecondary(
                anchored.applyTo(blobOptions().setMaxOpenFiles(-1), "db"),
                where("stale"),
                where("secondary2")));
    assertThat(Records.count(own(RocksDB.openReadOnly(following, where("db"))))).isEqualTo(25);

    work(primary, 25);
    secondary.tryCatchUpWithPrimary();

    assertThat(Records.count(secondary)).isEqualTo(50);
    assertCaught("a secondary whose storage stands still", onStale::tryCatchUpWithPrimary);
    assertThat(anchored.anchorOf(where("db")).named("db").status().orElseThrow().epoch())
        .isEqualTo(1);

    primary.close();
    RocksDB next = openAs("db", "db");
    putSynced(next, 50, 52);
    secondary.tryCatchUpWithPrimary();
    assertThat(Records.count(secondary)).isEqualTo(52);
  }
}
