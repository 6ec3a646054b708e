package org.shieldkv.server.internal.store.valuelog;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.server.internal.store.valuelog.untrusted.UntrustedStore;

/**
 * Stands before an outside store, which it leaves open. It notes every row, and holds changes back
 * until they are synced.
 */
final class Ledger implements UntrustedStore {
  final NavigableMap<byte[], byte[]> live = new ConcurrentSkipListMap<>(Arrays::compareUnsigned);
  final NavigableMap<byte[], byte[]> ever = new ConcurrentSkipListMap<>(Arrays::compareUnsigned);
  private final UntrustedStore store;
  private final List<Edit> pending = new ArrayList<>();

  Ledger(UntrustedStore store) {
    this.store = store;
  }

  /** Any of the changes that were not synced may survive. */
  void crash(Random random) {
    pending.removeIf(edit -> random.nextBoolean());
    sync();
  }

  @Override
  public String chooseTable(String recorded) {
    return store.chooseTable(recorded);
  }

  @Override
  public void createTable() {
    store.createTable();
  }

  @Override
  public byte[] get(byte[] key) {
    return store.get(key);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    ever.put(key, value);
    pending.add(new Edit(key, value));
  }

  @Override
  public void delete(byte[] key) {
    pending.add(new Edit(key, null));
  }

  @Override
  public void sync() {
    for (Edit edit : pending) {
      live.compute(edit.key(), (key, old) -> edit.value());
      if (edit.value() == null) {
        store.delete(edit.key());
      } else {
        store.put(edit.key(), edit.value());
      }
    }
    pending.clear();
    store.sync();
  }

  @Override
  public void compact() {
    store.compact();
  }

  @Override
  public boolean isShared() {
    return store.isShared();
  }

  @Override
  public void close() {}
}
