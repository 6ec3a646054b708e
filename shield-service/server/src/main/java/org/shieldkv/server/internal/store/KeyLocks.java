package org.shieldkv.server.internal.store;

import com.google.protobuf.ByteString;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** Keeps other writers off the keys of a write, from its checks to its end. Thread-safe. */
final class KeyLocks {
  private static final int STRIPES = 4096;

  private final Lock[] stripes = new Lock[STRIPES];

  KeyLocks() {
    Arrays.setAll(stripes, stripe -> new ReentrantLock());
  }

  /** They are taken in one order, so that no two writers wait for each other. */
  boolean holding(List<ByteString> keys, BooleanSupplier write) {
    int[] wanted = new int[keys.size()];
    Arrays.setAll(wanted, i -> Math.floorMod(keys.get(i).hashCode(), STRIPES));
    Arrays.sort(wanted);
    for (int stripe : wanted) {
      stripes[stripe].lock();
    }
    try {
      return write.getAsBoolean();
    } finally {
      for (int stripe : wanted) {
        stripes[stripe].unlock();
      }
    }
  }
}
