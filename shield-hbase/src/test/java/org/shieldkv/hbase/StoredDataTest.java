package org.shieldkv.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.testing.Waiting.await;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.client.TableSnapshotScanner;
import org.apache.hadoop.hbase.codec.KeyValueCodecWithTags;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.regionserver.StoreFileScanner;
import org.apache.hadoop.hbase.replication.ReplicationPeerConfig;
import org.apache.hadoop.hbase.shaded.protobuf.RequestConverter;
import org.apache.hadoop.hbase.snapshot.ExportSnapshot;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.util.Pair;
import org.apache.hadoop.hbase.wal.AbstractFSWALProvider;
import org.apache.hadoop.hbase.wal.WALFactory;
import org.apache.hadoop.hbase.wal.WALSplitter;
import org.apache.hadoop.hbase.zookeeper.ZKConfig;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.util.ToolRunner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.hadoop.internal.FileNames;

/** Data that arrives, leaves or is changed behind HBase's back. */
@Tag("extended")
class StoredDataTest extends ClusterCase {
  @ParameterizedTest
  @ValueSource(strings = {"s", "r"})
  void aTamperedStoreFileIsAnError(String familyName) throws Exception {
    byte[] family = Bytes.toBytes(familyName);
    TableName name = filled("tampered" + familyName, 7000);
    Path file = cluster.storeFiles(name, family).get(0);
    admin.disableTable(name);
    hdfs.flip(file, 50_000);
    admin.enableTable(name);

    HRegion region = cluster.regions(name).get(0);
    assertThatIOException()
        .isThrownBy(
            () -> {
              try (RegionScanner rows = region.getScanner(new Scan().addFamily(family))) {
                while (rows.next(new ArrayList<>())) {}
              }
            })
        .withStackTraceContaining("fails authentication");
    if (familyName.equals("r")) {
      HStoreFile table = region.getStore(family).getStorefiles().iterator().next();
      try (StoreFileScanner cells = table.getPreadScanner(false, Long.MAX_VALUE, 0, false)) {
        cells.seek(KeyValue.LOWESTKEY);
        assertThatIOException()
            .isThrownBy(
                () -> {
                  while (cells.next() != null) {}
                });
        assertThatIOException().as("reading on").isThrownBy(cells::next);
      }
    }
  }

  @Test
  void oddCellsGiveTheSameAnswersInBothFamilies() throws Exception {
    TableName name =
        cluster.create(
            Cluster.table("odd", family -> family.setMaxVersions(3))
                .setValue("hbase.hstore.blockingStoreFiles", "1000"));
    try (Table table = connection.getTable(name)) {
      Rows.put(connection, name, 0, 12);
      cluster.flush(name);
      // Alone in a file, a cell is also its first, middle and last key.
      for (OddCells.Odd odd : OddCells.readable()) {
        OddCells.put(table, odd);
        cluster.flush(name);
      }
      assertSameAnswers(table);
      split(name, Rows.key(3));
      assertSameAnswers(table);
      cluster.compact(name, true);
      assertSameAnswers(table);
    }
    assertThat(cluster.storeFiles(name, Cluster.ROCKS)).hasSize(2).allMatch(FileNames::isTable);
  }

  @Test
  void aCellThatNobodyCanDecodeIsFlushedAndHidesNoOtherRow() throws Exception {
    TableName name = cluster.create("undecodable");
    Configuration withTags = new Configuration(cluster.site);
    withTags.set(HConstants.RPC_CODEC_CONF_KEY, KeyValueCodecWithTags.class.getName());
    List<OddCells.Odd> cells = OddCells.unreadable(Rows.key(5));
    try (Connection client = ConnectionFactory.createConnection(withTags);
        Table table = client.getTable(name)) {
      for (OddCells.Odd odd : cells) {
        // An HFile's writer fails if its largest cell has an unknown type.
        Rows.put(connection, name, 0, 5);
        OddCells.put(table, odd);
        cluster.flush(name);
      }
    }
    admin.disableTable(name);
    admin.enableTable(name);
    assertThat(cluster.storeFiles(name, Cluster.STOCK)).hasSize(cells.size());
    assertThat(cluster.storeFiles(name, Cluster.ROCKS)).hasSize(cells.size());

    admin.deleteColumnFamily(name, Cluster.STOCK);
    cluster.compact(name, true);
    assertThat(cluster.storeFiles(name, Cluster.ROCKS)).hasSize(1).allMatch(FileNames::isTable);
    assertThat(Rows.numbers(connection, name, new Scan().withStopRow(Rows.key(5))))
        .containsExactly(0, 1, 2, 3, 4);
  }

  @ParameterizedTest
  @CsvSource({"file, part", "shield, part", "shield, 0123456789abcdef0123456789abcdef"})
  void aBulkLoadEndsEncrypted(String scheme, String fileName) throws Exception {
    TableName name = filled("bulk" + scheme + fileName, 100);
    split(name, Rows.key(150));
    // A plaintext source is local, so that it does not show in the blocks.
    Path source =
        new Path(
            scheme.equals("shield")
                ? hdfs.uri("shield") + "/" + name
                : new File(temp, "source").toURI().toString());
    Rows.writeHFiles(cluster.site, source, fileName, 100, 200);
    BulkLoadHFiles.create(cluster.site).bulkLoad(name, source);

    Rows.assertAll(connection, name, 200);
    cluster.compact(name, true);
    Rows.assertAll(connection, name, 200);
    assertThat(cluster.storeFiles(name, Cluster.ROCKS)).hasSize(2).allMatch(FileNames::isTable);
  }

  @ParameterizedTest
  @CsvSource({"moved, false, 0", "copied, true, 2", "root/data/default/t/region, false, 2"})
  void aPlaintextSourceGoesOnceItIsLoaded(String place, boolean copies, int left) throws Exception {
    TableName name = cluster.create("source" + copies + left);
    Files.writeString(
        Files.createDirectories(temp.toPath().resolve("root")).resolve("hbase.version"), "8");
    File source = new File(temp, place);
    Rows.writeHFiles(cluster.site, new Path(source.toURI()), "part", 0, 50);
    Configuration client = new Configuration(cluster.site);
    client.setBoolean(BulkLoadHFiles.ALWAYS_COPY_FILES, copies);
    BulkLoadHFiles.create(client).bulkLoad(name, new Path(source.toURI()));

    Rows.assertAll(connection, name, 50);
    assertThat(FileUtils.listFiles(source, null, true))
        .filteredOn(file -> file.getName().equals("part"))
        .hasSize(left);
  }

  @Test
  void aLoadWithoutATokenOrThatFailsLeavesItsSource() throws Exception {
    TableName name = cluster.create("unloaded");
    split(name, Rows.key(20));
    File source = new File(temp, "unloaded");
    Rows.writeHFile(cluster.site, new Path(source.toURI()), Cluster.STOCK, 0, 10);

    assertThatThrownBy(() -> load(cluster.regions(name).get(0), source, null))
        .hasStackTraceContaining("without a bulk token is refused");
    assertThat(load(cluster.regions(name).get(1), source, hdfs.uri("shield") + "/hbase/staging/x"))
        .as("whether a region takes rows that are not its own")
        .isFalse();
    Rows.assertAll(connection, name, 0);
    assertThat(source).exists();
  }

  @Test
  void loadedCellsThatNameAnotherFamilySurviveACompaction() throws Exception {
    TableName name = filled("renamed", 100);
    Path source = new Path(hdfs.uri("shield") + "/renamed");
    for (String family : List.of("s", "r")) {
      Rows.writeHFile(
          cluster.site, new Path(source, family + "/part"), Bytes.toBytes("former"), 100, 200);
    }
    BulkLoadHFiles.create(cluster.site).bulkLoad(name, source);
    cluster.compact(name, true);

    Rows.assertAll(connection, name, 200);
    assertThat(cluster.storeFiles(name, Cluster.ROCKS)).hasSize(1).noneMatch(FileNames::isTable);
  }

  @Test
  void aFileOfTheRegionStoreIsNotBulkLoaded() throws Exception {
    Path file = cluster.storeFiles(filled("donor", 10), Cluster.ROCKS).get(0);
    Path source = new Path(hdfs.uri("shield") + "/donor");
    FileUtil.copy(
        cluster.fs(),
        file,
        cluster.fs(),
        new Path(source, "s/" + file.getName()),
        false,
        cluster.site);
    TableName name = cluster.create("recipient");
    Configuration once = new Configuration(cluster.site);
    once.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 1);

    assertThatIOException().isThrownBy(() -> BulkLoadHFiles.create(once).bulkLoad(name, source));
    Rows.assertAll(connection, name, 0);
    assertThat(cluster.fs().exists(new Path(source, "s/" + file.getName()))).isTrue();
  }

  @Test
  void anExportedSnapshotIsReadWhereItArrives() throws Exception {
    TableName name = filled("exported", 500);
    split(name, Rows.key(200));
    admin.snapshot("exported", name);
    Path target = new Path(hdfs.uri("shield") + "/elsewhere");
    assertThat(export("exported", target, "")).isZero();

    Configuration there = new Configuration(cluster.site);
    CommonFSUtils.setRootDir(there, target);
    try (ResultScanner rows =
        new TableSnapshotScanner(
            there,
            new Path(hdfs.uri("shield") + "/restored"),
            "exported",
            new Scan().addFamily(Cluster.ROCKS))) {
      assertThat(Rows.numbers(rows)).hasSize(500);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anExportToPlaintextIsRefusedUnlessItIsAllowed(boolean namesSource) throws Exception {
    String snapshot = "leak" + namesSource;
    admin.snapshot(snapshot, filled(snapshot, 10));
    File folder = Files.createDirectory(temp.toPath().resolve(snapshot)).toFile();
    Path target = new Path(folder.toURI());
    String[] flags =
        namesSource
            ? new String[] {"-no-checksum-verify", "-copy-from", hdfs.uri("shield") + "/hbase"}
            : new String[] {"-no-checksum-verify"};

    assertThat(export(snapshot, target, "hbase.wal.dir", flags)).isOne();
    assertThat(FileUtils.listFiles(folder, null, true)).isEmpty();
    assertThat(export(snapshot, target, "snapshot.export.output.root", flags)).isZero();
    assertThat(FileUtils.listFiles(folder, null, true))
        .anyMatch(file -> FileNames.isWriteOnce(new Path(file.getName())));
  }

  @Test
  void anotherClusterFollowsAnOpenLogAndARoll() throws Exception {
    Configuration far = Cluster.site(hdfs);
    far.set(HConstants.HBASE_DIR, hdfs.uri("shield") + "/peer");
    TableDescriptorBuilder table = Cluster.table("replicated", family -> family.setScope(1));
    TableName name = cluster.create(table);
    try (Cluster peer = new Cluster(hdfs, far, 1)) {
      peer.create(table);
      admin.addReplicationPeer(
          "peer",
          ReplicationPeerConfig.newBuilder()
              .setClusterKey(ZKConfig.getZooKeeperClusterKey(far))
              .build());
      for (int round = 1; round <= 4; round++) {
        int count = 200 * round;
        Rows.put(connection, name, count - 200, count);
        await(() -> Rows.numbers(peer.connection, name, new Scan()).size() == count);
        if (round == 2) {
          for (ServerName server : admin.getRegionServers()) {
            admin.rollWALWriter(server);
          }
        }
      }
      admin.removeReplicationPeer("peer");
      Rows.assertAll(peer.connection, name, 800);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {300, 20_000, -3000})
  void aTamperedLogFailsItsSplit(int position) throws Exception {
    TableName name = cluster.create("log" + position);
    HRegion region = cluster.regions(name).get(0);
    region.getWAL().rollWriter(true);
    for (int row = 0; row < 200; row++) {
      region.put(Rows.put(row));
    }
    Path root = new Path(hdfs.uri("shield") + "/split" + position);
    Path copy = new Path("/split" + position + "/WALs/host,1,1-splitting/host%2C1%2C1.1");
    try (InputStream log =
            cluster.fs().open(AbstractFSWALProvider.getCurrentFileName(region.getWAL()));
        FSDataOutputStream unsealed = cluster.fs().create(root.suffix(".log"))) {
      for (byte[] edit = log.readNBytes(300); edit.length > 0; edit = log.readNBytes(300)) {
        unsealed.write(edit);
        unsealed.hflush();
      }
      DFSTestUtil.writeFile(hdfs.fs, copy, hdfs.stored(root.suffix(".log")));
    }
    hdfs.flip(copy, position);

    assertThatIOException()
        .isThrownBy(
            () ->
                WALSplitter.split(
                    root,
                    new Path(root, copy.getParent()),
                    new Path(root, "oldWALs"),
                    cluster.fs(),
                    cluster.site,
                    new WALFactory(cluster.site, "split")))
        .withStackTraceContaining("is damaged");
    assertThat(hdfs.fs.exists(copy)).isTrue();
  }

  private static boolean load(HRegion region, File source, String token) throws Exception {
    byte[] name = region.getRegionInfo().getRegionName();
    ServerName server =
        connection
            .getRegionLocator(region.getRegionInfo().getTable())
            .getRegionLocation(region.getRegionInfo().getStartKey(), true)
            .getServerName();
    return ((ClusterConnection) connection)
        .getClient(server)
        .bulkLoadHFile(
            null,
            RequestConverter.buildBulkLoadHFileRequest(
                List.of(Pair.newPair(Cluster.STOCK, source.toURI().toString())),
                name,
                true,
                null,
                token))
        .getLoaded();
  }

  private static int export(String snapshot, Path target, String allowed, String... flags)
      throws Exception {
    Configuration job = new Configuration(cluster.site);
    job.set("fs.defaultFS", "file:///");
    job.set("hadoop.tmp.dir", temp + "/job");
    job.set("mapreduce.jobtracker.staging.root.dir", temp + "/staging");
    job.setInt("mapreduce.client.completion.pollinterval", 50);
    job.set("mapreduce.framework.name", "local");
    if (!allowed.isEmpty()) {
      job.set("shield.hbase.allow.plaintext", allowed);
    }
    List<String> words = new ArrayList<>(List.of("-snapshot", snapshot, "-copy-to", "" + target));
    words.addAll(List.of(flags));
    return ToolRunner.run(job, new ExportSnapshot(), words.toArray(String[]::new));
  }

  private static void assertSameAnswers(Table table) throws IOException {
    assertThat(OddCells.answers(table, Cluster.ROCKS))
        .isEqualTo(OddCells.answers(table, Cluster.STOCK))
        .hasSizeGreaterThan(80);
  }
}
