package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.shieldkv.testing.TestMode.quickOrLong;
import static org.shieldkv.testing.Waiting.await;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.AbstractComparator;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CassandraValueMergeOperator;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.ComparatorOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RemoveEmptyValueCompactionFilter;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.TablePropertiesCollectorFactory;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.TtlDB;
import org.shieldkv.ShieldException;

class OffloadTest extends OffloadTestCase {
  private static Map<String, String> contents(
      RocksDB db, ColumnFamilyHandle family, ReadOptions read) throws RocksDBException {
    Map<String, String> contents = new TreeMap<>();
    try (RocksIterator entry = db.newIterator(family, read)) {
      for (entry.seekToFirst(); entry.isValid(); entry.next()) {
        contents.put(new String(entry.key(), UTF_8), new String(entry.value(), UTF_8));
      }
      entry.status();
    }
    return contents;
  }

  @ParameterizedTest
  @CsvSource({
    "'', ''",
    "max_subcompactions=3 max_manifest_file_size=2000, level_compaction_dynamic_level_bytes=false compression=kZSTD prefix_extractor=fixed:12",
    "atomic_flush=true, compaction_style=kCompactionStyleUniversal comparator=rocksdb.ReverseBytewiseComparator paranoid_file_checks=true",
    "'', compaction_style=kCompactionStyleFIFO compaction_options_fifo={allow_compaction=true;max_table_files_size=1000000000}"
  })
  void randomWritesGiveWhatAMapDoes(String database, String family) throws Exception {
    Options options =
        shield.offload(
            options(
                database,
                "target_file_size_base=16384 max_bytes_for_level_base=65536 write_buffer_size=1000000 "
                    + family),
            this::work);
    options.setMergeOperator(own(new StringAppendOperator(',')));
    options.setTableFormatConfig(
        new BlockBasedTableConfig().setFilterPolicy(own(new BloomFilter(10))));
    boolean reversed = family.contains("Reverse");
    RocksDB db = open(options);
    ColumnFamilyHandle handle =
        own(
            db.createColumnFamily(
                new ColumnFamilyDescriptor(
                    Records.bytes("caf\u00e9 orders"), own(new ColumnFamilyOptions(options)))));
    TreeMap<String, String> model = new TreeMap<>();
    Map<String, String> atSnapshot = Map.of();
    ReadOptions then = own(new ReadOptions().setTotalOrderSeek(true));
    Random random = new Random(family.hashCode());
    int steps = quickOrLong(12_000, 300_000);
    for (int step = 0; step < steps; step++) {
      int number = random.nextInt(3000);
      String key = new String(Records.key(number), UTF_8);
      String value = Records.MARKER.repeat(random.nextInt(8)) + step;
      int dice = random.nextInt(100);
      if (dice < 55) {
        db.put(handle, Records.bytes(key), Records.bytes(value));
        model.put(key, value);
      } else if (dice < 75) {
        db.merge(handle, Records.bytes(key), Records.bytes(value));
        model.merge(key, value, (older, newer) -> older + "," + newer);
      } else if (dice < 99 || reversed) {
        db.delete(handle, Records.bytes(key));
        model.remove(key);
      } else {
        db.deleteRange(handle, Records.bytes(key), Records.key(number + 9));
        model.subMap(key, new String(Records.key(number + 9), UTF_8)).clear();
      }
      if (step % 400 == 399) {
        db.flush(own(new FlushOptions()), handle);
      }
      if (step == steps / 2) {
        then.setSnapshot(db.getSnapshot());
        atSnapshot = new TreeMap<>(model);
      }
    }
    db.compactRange(handle);
    db.pauseBackgroundWork();

    assertThat(contents(db, handle, own(new ReadOptions().setTotalOrderSeek(true))))
        .isEqualTo(model);
    assertThat(contents(db, handle, then)).isEqualTo(atSnapshot);
    assertThat(shield.statistics().compactionsOffloaded()).isPositive();
    assertCounts((int) shield.statistics().compactionsOffloaded(), 0, 0);
    db.releaseSnapshot(then.snapshot());
    db.continueBackgroundWork();
    handle.close();
    db.closeE();
    assertAllEncrypted();
    assertThat(folder.resolve("db/OFFLOAD")).doesNotExist();
  }

  @Test
  void aDeletionOutlivesAJobThatCannotReadTheRecordUnderIt() throws Exception {
    RocksDB db = withTwoTables(this::work);
    compactLevelZero(db, 6);
    db.delete(Records.key(199));
    flush(db);

    compactLevelZero(db, 3);

    assertCounts(2, 0, 0);
    assertThat(Records.count(db)).isEqualTo(199);
  }

  @Test
  void aWorkerSkipsTheTablesThatThePrimaryExpectsItTo() throws Exception {
    Options options =
        shield.offload(options("", "compaction_style=kCompactionStyleUniversal"), this::work);
    // It marks every table for compaction.
    options.setTablePropertiesCollectorFactory(
        List.of(
            own(TablePropertiesCollectorFactory.NewCompactOnDeletionCollectorFactory(128, 0, 0))));
    RocksDB db = withTwoTables(open(options));
    db.compactRange();

    // A table of one range deletion, which covers the other.
    db.deleteRange(Records.key(0), Records.key(1000));
    flush(db);
    await(() -> db.getLiveFilesMetaData().isEmpty());
    db.pauseBackgroundWork();

    Records.put(db, 0, 1);
    assertThat(Records.count(db)).isOne();
    assertCounts((int) shield.statistics().compactionsOffloaded(), 0, 0);
    db.continueBackgroundWork();
  }

  @Test
  void aSwappedInputIsNoticed() throws Exception {
    AtomicReference<Throwable> refusal = new AtomicReference<>();
    RocksDB db =
        withTwoTables(
            job -> {
              Path first = Path.of(job.locations().get(0));
              Files.move(first, folder.resolve("aside"));
              Files.copy(Path.of(job.locations().get(1)), first);
              refusal.set(catchThrowable(() -> work(job)));
              Files.delete(first);
              Files.move(folder.resolve("aside"), first);
              return Optional.empty();
            });

    db.compactRange();

    assertThat(refusal.get()).isInstanceOf(ShieldException.class);
    assertThat(Records.count(db)).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "comparator",
        "merge",
        "delimiter",
        "filter",
        "blobs",
        "transactions",
        "ttl",
        "checksums",
        "plaintext"
      })
  void whatAWorkerLacksKeepsTheJobLocal(String feature) throws Exception {
    ShieldEnv env = own(ShieldEnv.open(SETTINGS.toBuilder().readsPlaintext(true).build()));
    Options options =
        plainOptions(
            feature.equals("checksums")
                ? "file_checksum_gen_factory=FileChecksumGenCrc32cFactory"
                : "",
            MANUAL + "enable_blob_files=" + feature.equals("blobs"));
    switch (feature) {
      case "comparator" ->
          options.setComparator(
              own(
                  new AbstractComparator(own(new ComparatorOptions())) {
                    @Override
                    public String name() {
                      return "the application's";
                    }

                    @Override
                    public int compare(ByteBuffer first, ByteBuffer second) {
                      return first.compareTo(second);
                    }
                  }));
      case "merge" -> options.setMergeOperator(own(new CassandraValueMergeOperator(0)));
      case "delimiter" -> options.setMergeOperator(own(new StringAppendOperator(' ')));
      case "filter" -> options.setCompactionFilter(own(new RemoveEmptyValueCompactionFilter()));
      case "plaintext" -> withTwoTables(open(options)).close();
      default -> {}
    }
    AtomicInteger offers = new AtomicInteger();
    env.offload(
        env.applyTo(options),
        job -> {
          offers.incrementAndGet();
          return work(job);
        });
    RocksDB db =
        switch (feature) {
          case "transactions" ->
              own(TransactionDB.open(options, own(new TransactionDBOptions()), path("db")));
          case "ttl" -> own(TtlDB.open(options, path("db")));
          default -> open(options);
        };

    compactLevelZero(withTwoTables(db), 1);

    assertThat(offers).hasValue(0);
    assertThat(env.statistics().compactionsKeptLocal()).isOne();
    assertThat(Records.count(db)).isEqualTo(200);
  }
}
