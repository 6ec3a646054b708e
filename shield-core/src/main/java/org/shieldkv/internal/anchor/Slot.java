package org.shieldkv.internal.anchor;

import org.shieldkv.internal.crypto.Sha256;

/** Where in an anchor one database's record is. */
public record Slot(String store, String name) {
  /** 64 hexadecimal digits, to name a file or a node with. A store's name has no line break. */
  String digest() {
    return Sha256.hex(store + "\n" + name, Sha256.BYTES);
  }
}
