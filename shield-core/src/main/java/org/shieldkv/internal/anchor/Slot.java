package org.shieldkv.internal.anchor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import org.shieldkv.internal.crypto.Sha256;

/** Where in an anchor one database's record is. */
public record Slot(String store, String name) {
  /** 64 hexadecimal digits, to name a file or a node with. A store's name has no line break. */
  String digest() {
    byte[] bytes = (store + "\n" + name).getBytes(UTF_8);
    return HexFormat.of().formatHex(Sha256.digest(bytes));
  }
}
