package org.shieldkv.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableSnapshotScanner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An exported snapshot of rows 0 to 199, in which a second file deletes row 7. */
class Format1Test {
  @TempDir File temp;

  @Test
  void itsRowsAreReadFromBothFamilies() throws IOException {
    FileUtils.copyDirectory(new File("src/test/fixtures/format-1"), temp);
    Configuration site = HBaseConfiguration.create();
    site.set("shield.fs.underlying", "file");
    site.set("shield.key.file", temp + "/key");
    site.set(HConstants.HBASE_DIR, "shield://" + temp + "/root");

    for (byte[] family : List.of(Cluster.STOCK, Cluster.ROCKS)) {
      try (ResultScanner rows =
          new TableSnapshotScanner(
              site,
              new Path("shield://" + temp + "/restored"),
              "fixture",
              new Scan().addFamily(family))) {
        assertThat(Rows.numbers(rows))
            .isEqualTo(IntStream.range(0, 200).filter(row -> row != 7).boxed().toList());
      }
    }
  }
}
