package org.shieldkv.server.internal.store.valuelog;

import org.shieldkv.server.internal.store.valuelog.untrusted.RocksStore;
import org.shieldkv.server.internal.store.valuelog.untrusted.UntrustedStore;

class RocksStoreTest extends UntrustedStoreSuite {
  @Override
  protected UntrustedStore openOutside() {
    return new RocksStore(temp.resolve("index"));
  }

  @Override
  protected int stride() {
    return 7;
  }
}
