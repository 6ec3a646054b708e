package org.shieldkv.ycsb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.ycsb.Fixtures.contents;
import static org.shieldkv.ycsb.Fixtures.with;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.Vector;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.RocksDB;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;
import site.ycsb.StringByteIterator;

@SuppressWarnings("JdkObsolete") // YCSB's scan takes a Vector.
class ShieldClientTest {
  @TempDir Path temp;
  private Path folder;
  private Properties properties;
  private final List<DB> clients = new ArrayList<>();

  @BeforeEach
  void configure() throws IOException {
    folder = temp.resolve("nested/db");
    properties =
        with(
            new Properties(),
            "rocksdb.dir=" + folder,
            "shield.key.file=" + Fixtures.keyFile(temp, 1));
  }

  @AfterEach
  void cleanUp() throws DBException {
    for (DB client : clients) {
      client.cleanup();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void filesShowRecordsOnlyWhenEncryptionIsSwitchedOff(boolean encrypt) throws Exception {
    DB client = open("rocksdb.encrypt=" + encrypt);
    client.insert("t", "k", fields(Map.of("f", "a telling value")));
    client.cleanup();

    assertThat(contents(folder).values().stream().anyMatch(s -> s.contains("a telling value")))
        .isEqualTo(!encrypt);
    assertThat(read(open("rocksdb.encrypt=" + encrypt), "k", null))
        .isEqualTo(Map.of("f", "a telling value"));
  }

  @Test
  void anUpdateKeepsTheOtherFieldsAndAReadReturnsThoseAskedFor() throws Exception {
    DB client = open();
    client.insert("t", "k", fields(Map.of("a", "1", "b", "2", "größe", "")));

    assertThat(client.update("t", "k", fields(Map.of("b", "two")))).isEqualTo(Status.OK);

    assertThat(read(client, "k", null)).isEqualTo(Map.of("a", "1", "b", "two", "größe", ""));
    assertThat(read(client, "k", Set.of("a"))).isEqualTo(Map.of("a", "1"));
  }

  @Test
  void aDeletedRecordCanBeNeitherReadNorUpdated() throws Exception {
    DB client = open();
    client.insert("t", "k", fields(Map.of("a", "1")));

    assertThat(client.delete("t", "k")).isEqualTo(Status.OK);

    assertThat(client.update("t", "k", fields(Map.of("a", "2")))).isEqualTo(Status.NOT_FOUND);
    assertThat(client.read("t", "k", null, new HashMap<>())).isEqualTo(Status.NOT_FOUND);
  }

  @Test
  void aScanStopsAtItsCountAndAtTheEndOfItsTable() throws Exception {
    DB client = open();
    for (String table : List.of("t", "t2", "u")) {
      for (String key : List.of("3", "1", "2")) {
        client.insert(table, key, fields(Map.of("f", table + ":" + key)));
      }
    }

    assertThat(scan(client, "1", 2)).containsExactly("t:1", "t:2");
    assertThat(scan(client, "2", 100)).containsExactly("t:2", "t:3");
    assertThat(client.insert("t/1", "", fields(Map.of()))).isEqualTo(Status.BAD_REQUEST);
  }

  @Test
  void sixteenThreadsThatUpdateOneFieldEachLoseNothing() throws Exception {
    int updates = 300;
    open().insert("t", "k", fields(Map.of()));
    List<Callable<Integer>> threads = new ArrayList<>();
    for (int thread = 0; thread < 16; thread++) {
      DB client = open();
      String field = "f" + thread;
      threads.add(
          () -> {
            for (int i = 0; i < updates; i++) {
              int count = Integer.parseInt(read(client, "k", null).getOrDefault(field, "0"));
              client.update("t", "k", fields(Map.of(field, String.valueOf(count + 1))));
            }
            return Integer.valueOf(read(client, "k", null).get(field));
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(threads.size());
    try {
      for (Future<Integer> count : pool.invokeAll(threads)) {
        assertThat(count.get()).isEqualTo(updates);
      }
    } finally {
      pool.shutdown();
    }
  }

  @Test
  void theDatabaseStaysOpenUntilItsLastClientLeaves() throws Exception {
    DB first = open("rocksdb.encrypt=false");
    DB second = open("rocksdb.encrypt=false");
    first.cleanup();
    first.cleanup();

    assertThat(second.insert("t", "k", fields(Map.of()))).isEqualTo(Status.OK);
    assertThatThrownBy(this::open).hasMessageContaining("other value of rocksdb.encrypt");

    second.cleanup();
    try (RocksDB db = RocksDB.open(folder.toString())) {
      assertThat(db.get(bytes("t/k"))).isEmpty();
    }
  }

  @Test
  void aValueThatIsNoRecordIsAnError() throws Exception {
    RocksDB.loadLibrary();
    Files.createDirectories(folder);
    try (RocksDB db = RocksDB.open(folder.toString())) {
      db.put(bytes("t/k"), bytes("someone else's"));
    }

    assertThat(open("rocksdb.encrypt=false").read("t", "k", null, new HashMap<>()))
        .isEqualTo(Status.ERROR);
  }

  @Test
  void rocksDbOptionsReachTheDatabase() throws Exception {
    open("rocksdb.encrypt=false", "rocksdb.db.WAL_ttl_seconds=77", "rocksdb.cf.num_levels=5");

    assertThat(contents(folder).values())
        .anyMatch(text -> text.contains("WAL_ttl_seconds=77") && text.contains("num_levels=5"));
  }

  @Test
  void withoutAKeyNothingIsCreated() {
    properties.remove("shield.key.file");

    assertThatThrownBy(this::open).hasMessageContaining("rocksdb.encrypt=false");
    assertThatThrownBy(() -> open("shield.store=s")).isInstanceOf(DBException.class);
    assertThat(folder).doesNotExist();
  }

  @Test
  void aPlaintextRunLeavesAnEncryptedDatabaseUntouched() throws Exception {
    open().cleanup();
    Map<String, String> before = contents(folder);

    assertThatThrownBy(() -> open("rocksdb.encrypt=false")).hasMessageContaining("is encrypted");
    assertThat(contents(folder)).isEqualTo(before);
  }

  @Test
  void aSettingsFileServesInPlaceOfProperties() throws Exception {
    Path file = Files.writeString(temp.resolve("shield.properties"), "shield.key.file=key1\n");
    DB client = open();
    client.insert("t", "k", fields(Map.of("a", "1")));
    client.cleanup();
    properties.remove("shield.key.file");

    assertThat(read(open("rocksdb.config=" + file), "k", null)).isEqualTo(Map.of("a", "1"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rocksdb.encrypt=no               | must be true or false
          ï»¿rocksdb.sync=1                | must be true or false
          rocksdb.encrypted=false          | Unknown property rocksdb.encrypted
          rocksdb.dir=                     | rocksdb.dir is not set
          rocksdb.config=settings          | keep one
          rocksdb.cf.num_level=3           | rocksdb.cf.[num_level]
          rocksdb.db.paranoid_checks=false | would hide damaged
          shield.cypher=aes-256-gcm        | did you mean shield.cipher
          dotransactions=true              | load it first
          """)
  void aBadPropertyIsRefusedByName(String assignment, String message) {
    assertThatThrownBy(() -> open(assignment))
        .isInstanceOf(DBException.class)
        .hasMessageContaining(message);
    assertThat(folder).doesNotExist();
  }

  private DB open(String... assignments) throws DBException {
    DB client = new ShieldClient();
    client.setProperties(with(properties, assignments));
    client.init();
    clients.add(client);
    return client;
  }

  private static Map<String, ByteIterator> fields(Map<String, String> values) {
    return StringByteIterator.getByteIteratorMap(values);
  }

  private static Map<String, String> read(DB client, String key, Set<String> wanted) {
    Map<String, ByteIterator> result = new HashMap<>();
    assertThat(client.read("t", key, wanted, result)).isEqualTo(Status.OK);
    return StringByteIterator.getStringMap(result);
  }

  private static List<String> scan(DB client, String from, int count) {
    Vector<HashMap<String, ByteIterator>> rows = new Vector<>();
    assertThat(client.scan("t", from, count, null, rows)).isEqualTo(Status.OK);
    return rows.stream().map(row -> row.get("f").toString()).toList();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
