package org.shieldkv.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.testing.Waiting.await;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TagType;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.regionserver.DefaultStoreEngine;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.StoreEngine;
import org.apache.hadoop.hbase.regionserver.compactions.RatioBasedCompactionPolicy;
import org.apache.hadoop.hbase.regionserver.storefiletracker.StoreFileTrackerFactory;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.hbase.internal.Tables;

@Tag("extended")
class RegionStoreTest extends ClusterCase {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void randomOperationsGiveTheSameAnswersInBothFamilies(boolean unusual) throws Exception {
    TableName name =
        cluster.create(
            Cluster.table(
                    "random" + unusual,
                    family ->
                        family
                            .setMaxVersions(3)
                            .setBlocksize(1024)
                            .setCompressionType(
                                unusual ? Compression.Algorithm.GZ : Compression.Algorithm.NONE)
                            .setKeepDeletedCells(
                                unusual ? KeepDeletedCells.TRUE : KeepDeletedCells.FALSE))
                .setValue(StoreFileTrackerFactory.TRACKER_IMPL, unusual ? "FILE" : "DEFAULT")
                // What a compaction drops shows in answers, so both must pick the same files.
                .setValue(
                    DefaultStoreEngine.DEFAULT_COMPACTION_POLICY_CLASS_KEY,
                    RatioBasedCompactionPolicy.class.getName())
                .setValue("hbase.hstore.compaction.min", "2")
                .setValue("hbase.hstore.compaction.max", "2")
                .setValue("hbase.hstore.blockingStoreFiles", "1000"));
    RandomOperations operations = new RandomOperations(unusual ? 1 : 2);
    List<String> events =
        List.of(
            "flush", "flush", "flush", "minor", "split", "flush", "move", "clone", "merge", "flush",
            "major");
    for (int step = 0; step < events.size() * (LONG ? 15 : 1); step++) {
      try (Table table = connection.getTable(name)) {
        operations.write(table, 300);
      }
      cluster.flush(name);
      switch (events.get(step % events.size())) {
        case "minor" -> cluster.compact(name, false);
        case "major" -> cluster.compact(name, true);
        case "split" -> split(name, new byte[] {1, 'a'});
        case "merge" -> merge(name);
        case "move" -> move(cluster.regions(name).get(0).getRegionInfo());
        case "clone" -> name = cloneOf(name, "random" + unusual + step);
        default -> {}
      }
      try (Table table = connection.getTable(name)) {
        operations.write(table, 20);
        operations.compare(table, LONG ? 100 : 30);
      }
    }
    assertThat(operations.cellsCompared()).isGreaterThan(10_000);
    assertThat(cluster.storeFiles(name, Cluster.ROCKS)).isNotEmpty().allMatch(FileNames::isTable);
  }

  @Test
  void aColumnWithoutANameHidesNoDeleteOfItsFamily() throws Exception {
    TableName name =
        cluster.create(
            Cluster.table("nameless", family -> family.setKeepDeletedCells(KeepDeletedCells.TRUE)));
    try (Table table = connection.getTable(name)) {
      for (int row = 0; row < 50; row++) {
        table.put(
            new Put(Rows.key(row))
                .addColumn(Cluster.ROCKS, null, 9, Rows.value(row))
                .addColumn(Cluster.ROCKS, Rows.COLUMN, 1, Rows.COLUMN));
        table.delete(new Delete(Rows.key(row)).addFamily(Cluster.ROCKS, 5));
      }
      cluster.flush(name);

      try (ResultScanner rows = table.getScanner(Cluster.ROCKS)) {
        assertThat(rows.next(100))
            .hasSize(50)
            .allMatch(row -> row.size() == 1 && row.containsColumn(Cluster.ROCKS, new byte[0]));
      }
    }
  }

  @Test
  void aScanKeepsItsViewThroughAFlushAndACompaction() throws Exception {
    TableName name = filled("view", 500);
    Rows.put(connection, name, 500, 600);
    try (Table table = connection.getTable(name);
        ResultScanner scanner =
            table.getScanner(new Scan().addFamily(Cluster.ROCKS).setCaching(10))) {
      assertThat(scanner.next().getRow()).isEqualTo(Rows.key(0));
      Rows.put(connection, name, 600, 700);
      table.delete(new Delete(Rows.key(300)));
      cluster.flush(name);
      cluster.compact(name, true);

      assertThat(Rows.numbers(scanner)).hasSize(599).contains(300).endsWith(599);
    }
  }

  @Test
  void expiredCellsAreHiddenAndThenDropped() throws Exception {
    TableName name = cluster.create(Cluster.table("expiry", family -> family.setTimeToLive(3600)));
    Rows.put(connection, name, 0, 10);
    cluster.flush(name);
    admin.modifyColumnFamily(name, Cluster.family(Cluster.ROCKS).setTimeToLive(1).build());

    await(() -> Rows.numbers(connection, name, new Scan().addFamily(Cluster.ROCKS)).isEmpty());
    Rows.put(connection, name, 10, 11);
    cluster.flush(name);
    await(
        () -> {
          cluster.compact(name, true);
          return Rows.numbers(connection, name, new Scan().addFamily(Cluster.ROCKS).setRaw(true))
              .isEmpty();
        });
    assertThat(Rows.numbers(connection, name, new Scan().addFamily(Cluster.STOCK))).hasSize(11);
  }

  @Test
  void sizesLocalityAndTheSplitPointComeFromTheTables() throws Exception {
    TableName name = filled("sizes", 4000);
    HStore store = cluster.regions(name).get(0).getStore(Cluster.ROCKS);
    HStoreFile file = store.getStorefiles().iterator().next();

    assertThat(store.getSize())
        .isEqualTo(cluster.fs().getFileStatus(file.getPath()).getLen())
        .isGreaterThan(400_000);
    assertThat(store.getStoreSizeUncompressed()).isGreaterThan(store.getSize());
    assertThat(file.getReader().getEntries()).isEqualTo(4000);
    assertThat(
            file.getHDFSBlockDistribution()
                .getBlockLocalityIndex(file.getHDFSBlockDistribution().getTopHosts().get(0)))
        .isEqualTo(1);
    assertThat(Bytes.toString(store.getSplitPoint().orElseThrow()))
        .isBetween(Bytes.toString(Rows.key(1900)), Bytes.toString(Rows.key(2100)));

    Rows.put(connection, name, 4000, 4010);
    cluster.flush(name);
    assertThat(store.getSize() - file.getReader().length())
        .as("what a small flush writes")
        .isLessThan(10_000);
  }

  @Test
  void aPopulatedFamilyConvertsOutAndBackInWithItsTags() throws Exception {
    TableName name = filled("convert", 300);
    long time = System.currentTimeMillis();
    try (Table table = connection.getTable(name)) {
      table.put(Rows.put(0).setTTL(Duration.ofDays(1).toMillis()));
    }
    cluster.flush(name);
    ColumnFamilyDescriptor stock = ColumnFamilyDescriptorBuilder.of(Cluster.ROCKS);
    assertRefused(() -> admin.modifyColumnFamily(name, stock), "HFileStoreEngine");
    admin.modifyColumnFamily(
        name, Cluster.withEngine(Cluster.family(Cluster.ROCKS), HFileStoreEngine.class).build());
    assertRefused(() -> admin.modifyColumnFamily(name, stock), "major compaction");

    for (ColumnFamilyDescriptor next : List.of(stock, Cluster.family(Cluster.ROCKS).build())) {
      Rows.assertAll(connection, name, 300);
      cluster.compact(name, true);
      assertThat(cluster.storeFiles(name, Cluster.ROCKS)).hasSize(1).noneMatch(FileNames::isTable);
      admin.modifyColumnFamily(name, next);
    }
    cluster.compact(name, true);

    Rows.assertAll(connection, name, 300);
    assertThat(cluster.storeFiles(name, Cluster.ROCKS)).hasSize(1).allMatch(FileNames::isTable);
    Cell tagged =
        cluster
            .regions(name)
            .get(0)
            .get(new Get(Rows.key(0)).addFamily(Cluster.ROCKS))
            .rawCells()[0];
    assertThat(PrivateCellUtil.getTag(tagged, TagType.TTL_TAG_TYPE)).isPresent();
    assertThat(((KeyValue) tagged).getSequenceId()).isPositive();
    assertThat(tagged.getTimestamp()).isGreaterThanOrEqualTo(time);
  }

  @Test
  void aReaderThatDoesNotKnowTheTableFailsAndGivesNoRows() throws Exception {
    Path file = cluster.storeFiles(filled("foreign", 10), Cluster.ROCKS).get(0);
    try (HFile.Reader reader = HFile.createReader(cluster.fs(), file, cluster.site);
        HFileScanner scanner = reader.getScanner(cluster.site, false, true)) {
      assertThat(reader.getFirstRowKey()).hasValue(Rows.key(0));
      assertThat(reader.getLastRowKey()).hasValue(Rows.key(9));
      assertThatIOException().isThrownBy(scanner::seekTo);
    }
  }

  @Test
  void whatIsUnsupportedIsRefusedBeforeATableExists() throws Exception {
    Map<String, UnaryOperator<ColumnFamilyDescriptorBuilder>> wrong =
        Map.of(
            "IS_MOB", family -> family.setMobEnabled(true),
            "lacks LZMA",
                family -> family.setMajorCompactionCompressionType(Compression.Algorithm.LZMA),
            "ENCRYPTION", family -> family.setEncryptionType("AES"),
            "no engine",
                family ->
                    family.setConfiguration(
                        StoreEngine.STORE_ENGINE_CLASS_KEY, "org.shieldkv.hbase.RocksEngine"));
    wrong.forEach(
        (words, options) ->
            assertRefused(() -> cluster.create(Cluster.table("unsupported", options)), words));

    assertThat(admin.tableExists(TableName.valueOf("unsupported"))).isFalse();
    assertRefused(() -> Tables.of(hdfs.fs), "shield://");
  }

  @Test
  void optionsThatNeedPlainHdfsAreRefusedByName() throws Exception {
    TableName name = cluster.create("options");
    Map.of(
            "ERASURE_CODING_POLICY",
            Cluster.table("options", family -> family)
                .setValue("ERASURE_CODING_POLICY", "XOR-2-1-1024k"),
            "DFS_REPLICATION",
            Cluster.table("options", family -> family.setDFSReplication((short) 5)))
        .forEach(
            (option, table) -> {
              assertRefused(() -> admin.modifyTable(table.build()), option);
              TableName other = TableName.valueOf("otheroptions");
              assertRefused(
                  () -> admin.createTable(TableDescriptorBuilder.copy(other, table.build())),
                  option);
            });

    assertThat(admin.getDescriptor(name).getValue("ERASURE_CODING_POLICY")).isNull();
  }

  @Test
  void filesStayWhileACloneNeedsThemAndThenGo() throws Exception {
    TableName name = filled("cleaned", 200);
    String file = cluster.storeFiles(name, Cluster.ROCKS).get(0).getName();
    TableName clone = cloneOf(name, "cleanedclone");
    admin.deleteSnapshot("cleanedclone");
    admin.disableTable(name);
    admin.deleteTable(name);
    admin.runCleanerChore();

    assertThat(isStored(file)).isTrue();
    move(cluster.regions(clone).get(0).getRegionInfo());
    Rows.assertAll(connection, clone, 200);
    cluster.compact(clone, true);
    await(
        () -> {
          admin.runCleanerChore();
          return !isStored(file);
        });
    Rows.assertAll(connection, clone, 200);
  }

  @Test
  void aRegionReplicaFollowsTheTables() throws Exception {
    TableName name =
        cluster.create(Cluster.table("replicas", family -> family).setRegionReplication(2));
    Rows.put(connection, name, 0, 50);
    HRegion primary = cluster.regions(name).get(0);
    primary.flush(true);
    HRegion secondary = cluster.regions(name).get(1);
    secondary.getStore(Cluster.ROCKS).refreshStoreFiles();
    primary.compact(true);
    primary.getStore(Cluster.ROCKS).closeAndArchiveCompactedFiles();

    assertThat(secondary.getRegionInfo().getReplicaId()).isEqualTo(1);
    assertThat(secondary.get(new Get(Rows.key(7)).addFamily(Cluster.ROCKS)).value())
        .isEqualTo(Rows.value(7));
  }

  @Test
  void coprocessorsFire() throws Exception {
    TableName name =
        cluster.create(
            Cluster.table("observed", family -> family)
                .setCoprocessor(DroppingObserver.class.getName()));
    Rows.put(connection, name, 0, 6);
    cluster.flush(name);
    cluster.compact(name, true);

    assertThat(Rows.numbers(connection, name, new Scan().addFamily(Cluster.ROCKS)))
        .containsExactly(2, 3, 4, 5);
    assertThat(DroppingObserver.CALLS).contains("flushed r", "compacted r");
    try (Table table = connection.getTable(name)) {
      assertRefused(
          () -> table.get(new Get(Rows.key(5)).addFamily(Cluster.ROCKS)),
          "denied by the coprocessor");
    }
  }

  @Test
  void manyRegionsShareOneCache() throws Exception {
    int regions = LONG ? 200 : 20;
    int rows = 60_000;
    TableName name = TableName.valueOf("many");
    admin.createTable(
        TableDescriptorBuilder.newBuilder(name)
            .setColumnFamily(Cluster.family(Cluster.ROCKS).build())
            .build(),
        IntStream.range(1, regions)
            .mapToObj(i -> Rows.key(i * rows / regions))
            .toArray(byte[][]::new));
    try (BufferedMutator table = connection.getBufferedMutator(name)) {
      for (int i = 0; i < rows; i++) {
        table.mutate(
            new Put(Rows.key(i))
                .addColumn(Cluster.ROCKS, Rows.COLUMN, Rows.value(i))
                .setDurability(Durability.SKIP_WAL));
      }
    }
    cluster.flush(name);

    assertThat(Rows.numbers(connection, name, new Scan())).hasSize(rows);
    assertThat(
            cluster.regions(name).stream()
                .mapToLong(region -> region.getStore(Cluster.ROCKS).getSize())
                .sum())
        .isGreaterThan(CACHE_BYTES * 3L / 2);
    assertThat(Tables.of(cluster.fs()).cachedBytes())
        .isBetween(CACHE_BYTES / 2L, (long) CACHE_BYTES);
  }

  private static void merge(TableName name) throws Exception {
    dropReferences(name);
    admin
        .mergeRegionsAsync(
            cluster.regions(name).stream()
                .map(region -> region.getRegionInfo().getEncodedNameAsBytes())
                .toArray(byte[][]::new),
            false)
        .get();
    assertThat(cluster.regions(name)).hasSize(1);
  }

  private static void move(RegionInfo region) throws IOException {
    admin.move(region.getEncodedNameAsBytes());
  }

  private static TableName cloneOf(TableName name, String clone) throws IOException {
    admin.snapshot(clone, name);
    admin.cloneSnapshot(clone, TableName.valueOf(clone));
    return TableName.valueOf(clone);
  }

  private static boolean isStored(String name) throws IOException {
    try {
      return RemoteIterators.toList(hdfs.fs.listFiles(new Path("/hbase"), true)).stream()
          .anyMatch(file -> file.getPath().getName().equals(name));
    } catch (FileNotFoundException cleanedMeanwhile) {
      return isStored(name);
    }
  }

  private static void assertRefused(ThrowingCallable call, String words) {
    assertThatThrownBy(call).isInstanceOf(DoNotRetryIOException.class).hasMessageContaining(words);
  }
}
