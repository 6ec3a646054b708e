package org.shieldkv.server.internal.backend.separated;

import org.shieldkv.server.internal.backend.outside.BTreeStore;
import org.shieldkv.server.internal.backend.outside.OutsideStore;

class BTreeStoreTest extends OutsideStoreSuite {
  @Override
  protected OutsideStore openOutside() {
    return new BTreeStore(temp.resolve("index.mv.db"), 1 << 20);
  }

  @Override
  protected int stride() {
    return 7;
  }
}
