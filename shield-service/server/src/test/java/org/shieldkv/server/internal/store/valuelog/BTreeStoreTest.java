package org.shieldkv.server.internal.store.valuelog;

import org.shieldkv.server.internal.store.valuelog.untrusted.BTreeStore;
import org.shieldkv.server.internal.store.valuelog.untrusted.UntrustedStore;

class BTreeStoreTest extends UntrustedStoreSuite {
  @Override
  protected UntrustedStore openOutside() {
    return new BTreeStore(temp.resolve("index.mv.db"), 1 << 20);
  }

  @Override
  protected int stride() {
    return 7;
  }
}
