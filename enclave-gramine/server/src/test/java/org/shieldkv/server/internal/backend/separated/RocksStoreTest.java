package org.shieldkv.server.internal.backend.separated;

import org.shieldkv.server.internal.backend.outside.OutsideStore;
import org.shieldkv.server.internal.backend.outside.RocksStore;

class RocksStoreTest extends OutsideStoreSuite {
  @Override
  protected OutsideStore openOutside() {
    return new RocksStore(temp.resolve("index"));
  }

  @Override
  protected int stride() {
    return 7;
  }
}
