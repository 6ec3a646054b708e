package org.shieldkv.rocksdb.internal.proofs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.proofs.Decoder;
import org.shieldkv.internal.proofs.Encoder;

/** The first keys of some pages, and the rows of hashes over them. Immutable. */
record InnerPage(List<byte[]> keys, List<byte[]> rows) {
  static InnerPage read(byte[] page) {
    Decoder in = new Decoder("A page of a tree", page);
    List<byte[]> keys = new ArrayList<>();
    for (int left = in.count(PageLayout.PAGE_CHILDREN); left > 0; left--) {
      keys.add(in.key());
    }
    List<byte[]> rows = new ArrayList<>();
    for (int width = keys.size(); width > 1; width = (width + 1) / 2) {
      rows.add(in.raw(width * Sha256.BYTES));
    }
    rows.add(in.hash());
    in.end();
    return new InnerPage(keys, rows);
  }

  byte[] toBytes() {
    Encoder out = new Encoder().varint(keys.size());
    keys.forEach(out::sized);
    rows.forEach(out::raw);
    return out.toBytes();
  }

  /** The last child that does not start after {@code key}, or the first. */
  int childFor(byte[] key) {
    int found = Collections.binarySearch(keys, key, Arrays::compareUnsigned);
    return found >= 0 ? found : Math.max(0, -found - 2);
  }
}
