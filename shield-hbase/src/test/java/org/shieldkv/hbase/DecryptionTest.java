package org.shieldkv.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.client.TableSnapshotScanner;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.regionserver.StoreEngine;
import org.apache.hadoop.hbase.regionserver.storefiletracker.StoreFileTrackerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.internal.maintenance.Findings;

/** What {@code shield decrypt} makes of the region store. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class DecryptionTest {
  @TempDir File temp;

  @Test
  void anExportedSnapshotOfFormat1BecomesAStockOne() throws IOException {
    FileUtils.copyDirectory(new File("src/test/fixtures/format-1"), temp);
    assertThat(decryptFixture().problems()).isEmpty();

    Configuration site = HBaseConfiguration.create();
    site.set(HConstants.HBASE_DIR, "file://" + temp + "/plain");
    StockHBase.verifySnapshot(site, "fixture");
    // The region store refuses to open a table on this root.
    try (ResultScanner rows =
        new TableSnapshotScanner(
            site,
            new Path("file://" + temp + "/restored"),
            "fixture",
            new Scan().addFamily(Cluster.ROCKS))) {
      assertThat(Rows.numbers(rows))
          .isEqualTo(IntStream.range(0, 200).filter(row -> row != 7).boxed().toList());
    }
  }

  @Test
  void aDamagedTableLeavesNoCopy() throws IOException {
    FileUtils.copyDirectory(new File("src/test/fixtures/format-1"), temp);
    File table =
        FileUtils.listFiles(temp, null, true).stream()
            .filter(file -> file.getName().matches("4964.*db"))
            .findFirst()
            .orElseThrow();
    byte[] bytes = FileUtils.readFileToByteArray(table);
    bytes[3000] ^= 1;
    FileUtils.writeByteArrayToFile(table, bytes);

    assertThat(decryptFixture().problems())
        .extracting(Findings.Finding::reason)
        .containsExactly(ShieldException.Reason.DAMAGED);
    assertThat(temp.list()).containsOnly("key", "root");
  }

  @Test
  @Tag("slow")
  void anHBaseWithoutShieldOpensTheCopyWithAllRows() throws Exception {
    try (Hdfs hdfs = new Hdfs(temp, 1)) {
      List<String> expected;
      try (Cluster cluster = new Cluster(hdfs, Cluster.site(hdfs), 1)) {
        fill(cluster);
        expected = StockHBase.describe(cluster.site);
      }
      assertThat(
              decrypt(
                      hdfs.uri("shield") + "/hbase",
                      hdfs.uri("hdfs") + "/plain",
                      ShieldSettings.builder()
                          .set("shield.key.file", hdfs.configuration().get("shield.key.file")))
                  .problems())
          .isEmpty();

      assertThat(StockHBase.describeInChild(hdfs, "/plain"))
          .isEqualTo(expected)
          .hasSize(7)
          .filteredOn(line -> line.endsWith(", 2 with tags"))
          .hasSize(5);
    }
  }

  private static void fill(Cluster cluster) throws Exception {
    TableName split =
        cluster.create(
            Cluster.table(
                    "split",
                    family -> family.setMaxVersions(2).setCompressionType(Compression.Algorithm.GZ))
                .setValue(StoreFileTrackerFactory.TRACKER_IMPL, "FILE"));
    Rows.put(cluster.connection, split, 0, 300);
    cluster.flush(split);
    try (Table table = cluster.connection.getTable(split)) {
      table.delete(new Delete(Rows.key(7)));
      table.put(Rows.put(8).setTTL(TimeUnit.DAYS.toMillis(1)));
      // Of two cells with one key, the later must still win.
      table.put(new Put(Rows.key(9)).addColumn(Cluster.ROCKS, null, 1, Rows.value(1)));
      cluster.flush(split);
      table.put(new Put(Rows.key(9)).addColumn(Cluster.ROCKS, null, 1, Rows.value(2)));
    }
    cluster.flush(split);
    cluster.admin.snapshot("files", split);
    cluster
        .admin
        .splitRegionAsync(
            cluster.regions(split).get(0).getRegionInfo().getRegionName(), Rows.key(100))
        .get();
    cluster.admin.snapshot("references", split);
    TableName clone = TableName.valueOf("a-clone.1");
    cluster.admin.cloneSnapshot("references", clone);
    cluster.admin.snapshot("links", clone);

    for (String name : List.of("whole", "dropped")) {
      TableName table =
          cluster.create(
              TableDescriptorBuilder.newBuilder(TableName.valueOf(name))
                  .setValue(StoreEngine.STORE_ENGINE_CLASS_KEY, RocksStoreEngine.class.getName())
                  .setCoprocessor(BulkLoadGuard.class.getName())
                  .setColumnFamily(ColumnFamilyDescriptorBuilder.of(Cluster.STOCK))
                  .setColumnFamily(
                      ColumnFamilyDescriptorBuilder.newBuilder(Cluster.ROCKS)
                          .setCompressionType(Compression.Algorithm.SNAPPY)
                          .build()));
      Rows.put(cluster.connection, table, 0, 50);
    }
    cluster.admin.snapshot("archived", TableName.valueOf("dropped"));
    cluster.admin.disableTable(TableName.valueOf("dropped"));
    cluster.admin.deleteTable(TableName.valueOf("dropped"));
  }

  private Findings decryptFixture() throws IOException {
    return decrypt(
        "shield://" + temp + "/root",
        "file://" + temp + "/plain",
        ShieldSettings.builder()
            .set("shield.fs.underlying", "file")
            .set("shield.key.file", temp + "/key"));
  }

  private static Findings decrypt(String source, String copy, ShieldSettings.Builder settings)
      throws IOException {
    try (RootFiles root = RootFiles.open(List.of(source), settings.build())) {
      return new RootCommands(root, (name, done, total) -> {}).decrypt(copy);
    }
  }
}
