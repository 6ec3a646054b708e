package org.shieldkv.hbase;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.server.internal.store.valuelog.UntrustedStoreSuite;
import org.shieldkv.server.internal.store.valuelog.files.HadoopFolder;
import org.shieldkv.server.internal.store.valuelog.files.LogFolder;
import org.shieldkv.server.internal.store.valuelog.untrusted.HBaseStore;
import org.shieldkv.server.internal.store.valuelog.untrusted.UntrustedStore;

/** The guarded store with its index in an HBase table and its value logs on HDFS. */
@Tag("extended")
class GuardedIndexTest extends UntrustedStoreSuite {
  @TempDir static Path shared;
  private static Standalone hbase;
  private static ShieldSettings settings;

  @BeforeAll
  static void start() throws Exception {
    hbase = new Standalone(shared);
    settings =
        ShieldSettings.builder()
            .set("shield.hadoop.conf", shared.resolve("conf").toString())
            // The suite makes hundreds of stores.
            .build();
  }

  @AfterAll
  static void stop() throws IOException {
    hbase.close();
  }

  @Override
  protected UntrustedStore openOutside() {
    return HBaseStore.open(settings, Optional.of("suite"), shared.resolve("table"));
  }

  @Override
  protected LogFolder openFolder() throws IOException {
    return new HadoopFolder(settings, "hdfs:///" + temp.getFileName());
  }

  @Override
  protected int stride() {
    return 61;
  }
}
