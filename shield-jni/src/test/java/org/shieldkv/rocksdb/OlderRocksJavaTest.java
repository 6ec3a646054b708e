package org.shieldkv.rocksdb;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;

class OlderRocksJavaTest extends DatabaseTestCase {
  @Test
  void whatNeedsTheNewestIsRefusedByName() {
    assumeTrue(!isNewestRocksJava());

    assertFails(Reason.UNSUPPORTED, () -> shield.offload(options(), job -> Optional.empty()))
        .hasMessageContaining("Offloading needs RocksJava 11");
    assertFails(
            Reason.UNSUPPORTED,
            () -> ShieldEnv.open(SETTINGS.toBuilder().storage("hdfs:///db").build()))
        .hasMessageContaining("needs RocksJava 11");
  }
}
