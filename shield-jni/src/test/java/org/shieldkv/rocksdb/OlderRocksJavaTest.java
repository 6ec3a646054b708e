package org.shieldkv.rocksdb;

import org.shieldkv.ShieldException.Reason;
import org.junit.jupiter.api.Test;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

class OlderRocksJavaTest extends DatabaseTestCase {
  @Test
  void whatNeedsTheNewestIsRefusedByName() {
    assumeTrue(!isNewestRocksJava());

    assertFails(Reason.UNSUPPORTED, () -> shield.offload(options(), job -> new byte[0]))
        .hasMessageContaining("Offloading needs RocksJava 11");
    assertFails(Reason.UNSUPPORTED, () -> ShieldEnv.open(SETTINGS.toBuilder().storage("hdfs:///db").build()))
        .hasMessageContaining("needs RocksJava 11");
  }
}
