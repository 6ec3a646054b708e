package org.shieldkv.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.await;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.testing.TestMode;

/** One HBase on {@code shield://}, whose tables have a stock family and one in the region store. */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
abstract class ClusterCase {
  static final boolean LONG = TestMode.LONG;
  static final int CACHE_BYTES = 4 << 20;

  @TempDir static File temp;
  static Hdfs hdfs;
  static Cluster cluster;
  static Connection connection;
  static Admin admin;

  @BeforeAll
  static void start() throws Exception {
    hdfs = new Hdfs(temp, 1);
    Configuration site = Cluster.site(hdfs);
    site.setInt("shield.hbase.cache.bytes", CACHE_BYTES);
    site.setInt("hbase.master.hfilecleaner.ttl", 0);
    site.setInt("hbase.master.hfilecleaner.plugins.snapshot.period", 100);
    site.setInt("replication.source.sleepforretries", 20);
    cluster = new Cluster(hdfs, site, 2);
    connection = cluster.connection;
    admin = cluster.admin;
    admin.balancerSwitch(false, true);
  }

  @AfterAll
  static void noBlockShowsARowKeyOrAValue() throws IOException {
    try {
      assertThat(hdfs.shows("SHIELD\n")).isTrue();
      assertThat(hdfs.plainFilesUnder("/hbase")).isEmpty();
      // The last is how region and table descriptors name their namespace. A long run writes
      // enough ciphertext for any four bytes to turn up in it, so each text is longer.
      for (String text :
          List.of(Rows.KEY_PREFIX, Rows.VALUE_PREFIX, "serverstartcode", "\n\007default\022")) {
        assertThat(hdfs.shows(text)).as(text).isFalse();
      }
    } finally {
      cluster.close();
      hdfs.close();
    }
  }

  static TableName filled(String table, int rows) throws IOException {
    TableName name = cluster.create(table);
    Rows.put(connection, name, 0, rows);
    cluster.flush(name);
    return name;
  }

  /** A region with references to its parent neither splits nor merges. */
  static void dropReferences(TableName name) throws Exception {
    await(
        () -> {
          cluster.compact(name, true);
          return cluster.regions(name).stream().noneMatch(HRegion::hasReferences);
        });
  }

  static void split(TableName name, byte[] row) throws Exception {
    dropReferences(name);
    admin.splitRegionAsync(cluster.regions(name).get(0).getRegionInfo().getRegionName(), row).get();
    assertThat(cluster.regions(name)).hasSize(2);
  }
}
