package org.shieldkv.server.internal.store.valuelog;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.server.internal.store.backend.Backend;
import org.shieldkv.server.internal.store.valuelog.index.Index;
import org.shieldkv.server.internal.store.valuelog.index.TrustedTree;
import org.shieldkv.server.internal.store.valuelog.untrusted.BTreeStore;

class TrustedTreeTest extends ValueLogSuite {
  private MemoryFolder trusted = new MemoryFolder();
  private int generation;

  /** So little memory that a merge is stored piece by piece. */
  @Override
  Index openIndex() {
    return crash.watch(Index.class, new TrustedTree(new BTreeStore(file(), 8000)));
  }

  @Override
  void forgetIndex() {
    generation++;
    trusted = new MemoryFolder();
  }

  @Override
  MemoryFolder trustedFolder() {
    return trusted;
  }

  @Override
  protected int stride() {
    return 5;
  }

  @Test
  void theNewestWritesAreOutOfTheUntrustedStoragesReach() {
    MemoryFolder values = new MemoryFolder();
    try (ValueLogBackend store = open(values)) {
      model.fill(store, 1, "old");
      store.checkpoint();
      MemoryFolder before = values.copy();
      model.fill(store, 1, "new");
      store.write(Backend.Space.RECORDS, List.of(), true);
      crash.now();
      values = before;
    }
    try (ValueLogBackend store = open(values)) {
      assertEquals(0, model.errorsOf(store));
    }
  }

  @Test
  void anOlderOrMissingTreeIsRefused() throws IOException {
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "old");
    }
    byte[] older = Files.readAllBytes(file());
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "new");
    }
    Files.write(file(), older);
    assertRefused(Reason.ROLLBACK, "an older one", this::open);
    Files.delete(file());
    assertRefused(Reason.ROLLBACK, "found none", this::open);
  }

  @Test
  void anInterruptedCallerHarmsNobody() throws IOException {
    try (ValueLogBackend store = open()) {
      Thread.currentThread().interrupt();
      model.fill(store, 1, "value");
      store.compact();
      assertEquals(0, model.errorsOf(store));
      assertTrue(Thread.interrupted());
    }
  }

  @Test
  void whatAMergeHadReplacedBeforeACrashIsStillCollected() {
    MemoryFolder values = new MemoryFolder();
    try (ValueLogBackend store = open(values)) {
      model.fill(store, 1, "value");
    }

    try (ValueLogBackend store = open(values)) {
      model.fill(store, 1, null);
      crash.atNext("create");
      assertRefused(Reason.IO, "crashed", store::checkpoint);
    }
    try (ValueLogBackend store = open(values)) {
      store.compact();
    }
    assertEquals(List.of(), values.list());
  }

  private Path file() {
    return temp.resolve(generation + ".mv.db");
  }
}
