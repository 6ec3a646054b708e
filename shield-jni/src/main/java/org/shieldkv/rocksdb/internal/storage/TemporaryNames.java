package org.shieldkv.rocksdb.internal.storage;

import java.util.HexFormat;
import java.util.regex.Pattern;
import org.shieldkv.internal.crypto.Entropy;

/**
 * The names of work in progress. They are random, so that two runs at once can make each other fail
 * but never publish each other's unfinished files.
 */
public final class TemporaryNames {
  private static final Pattern NAME = Pattern.compile("\\.shield-[0-9a-f]{32}\\.tmp");

  private TemporaryNames() {}

  public static String newName() {
    return ".shield-" + HexFormat.of().formatHex(Entropy.bytes(16)) + ".tmp";
  }

  public static boolean isTemporary(String name) {
    return NAME.matcher(name).matches();
  }
}
