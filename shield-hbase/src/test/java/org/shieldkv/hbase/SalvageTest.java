package org.shieldkv.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.await;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.wal.AbstractFSWALProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.internal.maintenance.Findings;

/** The procedures for a bad log of a dead server, and for a bad store file. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@Tag("slow")
class SalvageTest {
  @TempDir File temp;

  @ParameterizedTest
  @ValueSource(strings = {"flipped", "cut", "deleted", "unlisted", "all deleted"})
  void itsRegionsStayOfflineUntilTheOperatorGivesUpTheLostEdits(String change) throws Exception {
    try (Hdfs hdfs = new Hdfs(temp, 1)) {
      Configuration site = Cluster.site(hdfs);
      site.set(
          "shield.anchor", "zk://127.0.0.1:${" + HConstants.ZOOKEEPER_CLIENT_PORT + "}/shield");
      try (Cluster cluster = new Cluster(hdfs, site, 2)) {
        cluster.admin.balancerSwitch(false, true);
        TableName table = cluster.create("orders");
        HRegion region = cluster.regions(table).get(0);
        region.getWAL().rollWriter(true);
        Path rolled = AbstractFSWALProvider.getCurrentFileName(region.getWAL());
        for (int row = 0; row < 220; row++) {
          region.put(Rows.put(row));
          if (row == 199) {
            region.getWAL().rollWriter(true);
          }
        }
        Path stored = Path.getPathWithoutSchemeAndAuthority(rolled);
        await(() -> hdfs.fs.isFileClosed(stored));
        int half = hdfs.stored(rolled).length / 2;
        switch (change) {
          case "flipped" -> hdfs.flip(rolled, half);
          case "cut" -> hdfs.alter(rolled, bytes -> Arrays.copyOf(bytes, half));
          case "deleted" -> hdfs.fs.delete(stored, false);
          case "unlisted" ->
              hdfs.fs.delete(
                  hdfs.fs.globStatus(new Path(stored.getParent(), ".shield-list-*"))[0].getPath(),
                  false);
          default -> hdfs.fs.delete(stored.getParent(), true);
        }
        long reported = ShieldMetrics.read("DamagedFailures");
        cluster.servers.getLiveRegionServers().stream()
            .map(thread -> thread.getRegionServer())
            .filter(server -> !server.getRegions(table).isEmpty())
            .forEach(server -> server.abort("The test kills it"));

        await(() -> ShieldMetrics.read("DamagedFailures") > reported + 2);
        assertThat(cluster.regions(table)).isEmpty();
        assertThat(run(hdfs, site.get("shield.anchor"), false).problems())
            .anyMatch(problem -> problem.message().contains(rolled.getParent().getName()));
        run(hdfs, site.get("shield.anchor"), true);

        await(() -> !cluster.regions(table).isEmpty());
        List<Integer> rows = Rows.numbers(cluster.connection, table, new Scan());
        int later = change.equals("all deleted") ? 0 : 20;
        int kept = rows.size() - later;
        switch (change) {
          case "flipped", "cut" -> assertThat(kept).isBetween(80, 120);
          case "unlisted" -> assertThat(kept).isEqualTo(200);
          default -> assertThat(kept).isZero();
        }
        assertThat(rows)
            .isEqualTo(
                IntStream.concat(IntStream.range(0, kept), IntStream.range(200, 200 + later))
                    .boxed()
                    .toList());
        assertThat(hdfs.fs.globStatus(new Path("/hbase/corrupt/" + rolled.getName() + ".*")))
            .hasSize(change.equals("flipped") ? 1 : 0);
      }
    }
  }

  @Test
  void aStoreFileIsPutBackOrGivenUp() throws Exception {
    try (Hdfs hdfs = new Hdfs(temp, 1);
        Cluster cluster = new Cluster(hdfs, Cluster.site(hdfs), 1)) {
      TableName table = cluster.create("orders");
      HRegion region = cluster.regions(table).get(0);
      for (int row = 0; row < 2; row++) {
        region.put(Rows.put(row));
        region.flush(true);
      }
      Path oldest = region.getStore(Cluster.STOCK).getStorefiles().iterator().next().getPath();
      Path stored = Path.getPathWithoutSchemeAndAuthority(oldest);
      Scan stock = new Scan().addFamily(Cluster.STOCK);
      FileSystem fs = region.getFilesystem();
      cluster.admin.disableTable(table);
      assertThat(hdfs.fs.rename(stored, new Path("/trash"))).isTrue();
      long reported = ShieldMetrics.read("DamagedFailures");

      Future<Void> enabling = cluster.admin.enableTableAsync(table);
      await(() -> ShieldMetrics.read("DamagedFailures") > reported);
      assertThat(cluster.regions(table)).isEmpty();
      FsShell shell = new FsShell(hdfs.fs.getConf());
      assertThat(
              shell.run(
                  new String[] {"-cp", hdfs.uri("hdfs") + "/trash", hdfs.uri("hdfs") + stored}))
          .isZero();
      enabling.get();
      assertThat(Rows.numbers(cluster.connection, table, stock)).containsExactly(0, 1);

      cluster.admin.disableTable(table);
      hdfs.flip(oldest, 1100);
      Path corrupt = new Path(hdfs.uri("shield") + "/hbase/corrupt");
      fs.mkdirs(corrupt);
      assertThat(fs.rename(oldest, corrupt)).isTrue();
      cluster.admin.enableTable(table);
      assertThat(Rows.numbers(cluster.connection, table, stock)).containsExactly(1);
    }
  }

  /** {@code shield verify}, or {@code shield anchor accept --salvage}. */
  private static Findings run(Hdfs hdfs, String anchor, boolean accepts) throws IOException {
    ShieldSettings settings =
        ShieldSettings.builder()
            .set("shield.key.file", hdfs.configuration().get("shield.key.file"))
            .set("shield.anchor", anchor)
            .build();
    try (RootFiles root = RootFiles.open(List.of(hdfs.uri("shield") + "/hbase"), settings)) {
      RootCommands commands = new RootCommands(root, (name, done, total) -> {});
      return accepts ? commands.accept("A disk has failed", true) : commands.verify();
    }
  }
}
