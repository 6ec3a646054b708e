package org.shieldkv.server.internal.store.valuelog;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.AuditEvent.Action;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.server.internal.store.backend.Backend;
import org.shieldkv.server.internal.store.valuelog.files.LogFolder;
import org.shieldkv.server.internal.store.valuelog.untrusted.UntrustedStore;

/** In memory, which is quick enough to try every step and every byte. */
class RecoveryTest extends UntrustedStoreSuite {
  private final NavigableMap<byte[], byte[]> rows =
      new ConcurrentSkipListMap<>(Arrays::compareUnsigned);
  private MemoryFolder folder = new MemoryFolder();
  private boolean broken;
  private boolean shared;

  @Override
  protected UntrustedStore openOutside() {
    return new UntrustedStore() {
      @Override
      public byte[] get(byte[] key) {
        return rows.get(key);
      }

      @Override
      public void put(byte[] key, byte[] value) {
        rows.put(key, value);
      }

      @Override
      public void delete(byte[] key) {
        rows.remove(key);
      }

      @Override
      public void sync() {
        if (broken) {
          throw new NoClassDefFoundError();
        }
      }

      @Override
      public boolean isShared() {
        return shared;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  protected LogFolder openFolder() {
    return folder;
  }

  @Override
  protected int stride() {
    return 1;
  }

  @Test
  void noByteThatRecoveryNeedsCanBeChangedOrCutAndARefusalChangesNothing() throws IOException {
    try (ValueLogBackend store = open()) {
      model.fill(store, 2, "value");
      store.write(Backend.Space.RECORDS, List.of(), true);
      crash.now();
    }
    assertEquals(2, logsIn(folder).size());
    for (MemoryFolder.Content file : folder.files.values()) {
      byte[] truth = file.bytes;
      for (int position = 0; position < truth.length; position++) {
        for (byte[] lie : List.of(flipped(truth, position), Arrays.copyOf(truth, position))) {
          file.bytes = lie;
          assertRefused(Reason.ROLLBACK, "shield backend accept", this::open);
        }
      }
      file.bytes = truth;
    }
    try (ValueLogBackend store = open()) {
      assertEquals(0, model.errorsOf(store));
    }
  }

  @Test
  void anUnsyncedWriteThatWasDroppedOnceNeverComesBack() throws IOException {
    MemoryFolder withIt;
    try (ValueLogBackend store = open()) {
      model.write(store, List.of(new Edit(Model.bytes(Model.key(1)), new byte[1])), true);
      MemoryFolder without = folder.copy();
      new Model().fill(store, 1, "dropped");
      crash.now();
      withIt = folder;
      folder = without;
    }
    open().close();
    logsIn(withIt).forEach(name -> folder.files.put(name, withIt.files.get(name)));
    try (ValueLogBackend store = open()) {
      assertEquals(0, model.errorsOf(store));
    }
  }

  @Test
  void aRestoredBackupIsRefusedUntilItIsAccepted() throws IOException {
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "old");
    }
    MemoryFolder backup = folder.copy();
    Map<byte[], byte[]> index = new TreeMap<>(rows);
    try (ValueLogBackend store = open()) {
      new Model().fill(store, 1, "new");
      store.compact();
    }
    rows.putAll(index);
    folder = new MemoryFolder();
    assertRefused(Reason.ROLLBACK, "no such file", this::open);
    assertRefused(Reason.SETTINGS, "no checkpoint", () -> accept(folder));
    assertEquals(
        List.of(Action.ACCEPT, Action.ACCEPT_FAILED),
        anchor.events.stream().map(AuditEvent::action).toList());
    anchor.events.clear();

    for (boolean anchorIsLost : List.of(false, true)) {
      folder = backup.copy();
      rows.putAll(index);
      folder.create("000001-000099.checkpoint").append(ByteBuffer.allocate(10));
      anchor = anchorIsLost ? new MemoryAnchor() : anchor;
      assertRefused(
          Reason.ROLLBACK, anchorIsLost ? "the anchor has none" : "no such file", this::open);
      accept(folder);
      assertEquals(List.of(ACCEPT), anchor.events);
      try (ValueLogBackend store = open()) {
        assertEquals(0, model.errorsOf(store));
      }
    }
  }

  @Test
  void aBackupThatWasCopiedOverTheStoreIsNotMistakenForIt() throws IOException {
    open().close();
    MemoryFolder backup = folder.copy();
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "new");
    }
    folder.files.putAll(backup.files);

    assertRefused(Reason.CONFLICT, "into an empty folder", () -> accept(folder));
  }

  @Test
  void anAcceptRepairsADamagedAnchor() throws IOException {
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "value");
    }
    anchor.damaged = true;
    assertRefused(Reason.DAMAGED, "damaged", this::open);

    accept(folder);

    try (ValueLogBackend store = open()) {
      assertEquals(0, model.errorsOf(store));
    }
  }

  @Test
  void aCopyUnderAnotherAnchorSharesNoPageWithTheStoreWhereverItsAcceptCrashes()
      throws IOException {
    shared = true;
    MemoryAnchor original = anchor;
    try (ValueLogBackend store = open()) {
      model.fill(store, 5, "value");
    }
    for (int steps = 0, crashes = 0; crashes == steps; steps++) {
      MemoryFolder copy = folder.copy();
      anchor = new MemoryAnchor();
      crash = new Crash(steps);
      try {
        accept(copy);
      } catch (ShieldException e) {
        assertTrue(crash.hasHappened(), e.getMessage());
      }
      crashes += crash.hasHappened() ? 1 : 0;
      crashIndex(new Random(steps));
      if (anchor.read(null).length == 0) {
        crash = Crash.never();
        accept(copy);
      }
      try (ValueLogBackend drill = open(copy)) {
        assertEquals(0, model.errorsOf(drill));
        new Model().fill(drill, 1, "drill");
      }

      anchor = original;
      try (ValueLogBackend store = open()) {
        assertEquals(0, model.errorsOf(store));
      }
    }
  }

  @Test
  void aGoodCopyThatIsMovedOverADamagedLogIsReadAtOnce() throws IOException {
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "value");
    }
    MemoryFolder good = folder.copy();
    try (ValueLogBackend store = open()) {
      String log = logsIn(folder).get(0);
      MemoryFolder.Content damaged = folder.files.get(log);
      damaged.bytes = new byte[damaged.bytes.length];
      assertRefused(Reason.DAMAGED, log, () -> model.checkScan(store, "", "", 1000));

      folder.files.put(log, good.files.get(log));

      assertEquals(0, model.errorsOf(store));
    }
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void theServersStateIsWrittenWhileRecordsWaitForAMerge() throws Exception {
    byte[] key = {1};
    List<Edit> edit = List.of(new Edit(key, key));
    try (ValueLogBackend store = new ValueLogBackend(parts(folder, 1), Optional.empty())) {
      store.write(Backend.Space.RECORDS, edit, false);
      Thread waiting = new Thread(() -> store.write(Backend.Space.RECORDS, edit, false));
      startUntilItWaits(waiting);

      store.write(Backend.Space.STATE, edit, true);

      assertArrayEquals(key, store.get(Backend.Space.STATE, key));
      assertTrue(waiting.isAlive());
      store.checkpoint();
      waiting.join();
    }
  }

  @Test
  void aLogIsNotClosedWhileItIsRead() throws Exception {
    byte[] key = {1};
    try (ValueLogBackend store = open()) {
      store.write(Backend.Space.RECORDS, List.of(new Edit(key, key)), true);
      MemoryFolder.Content log = folder.files.get(logsIn(folder).get(0));
      log.wasClosed = false;
      Thread ending = new Thread(store::compact);
      log.duringRead =
          () -> {
            log.duringRead = () -> {};
            startUntilItWaits(ending);
            assertFalse(log.wasClosed);
          };

      assertArrayEquals(key, store.get(Backend.Space.RECORDS, key));

      ending.join();
      assertTrue(log.wasClosed);
    }
  }

  @Test
  void aWriterThatACopyHasFencedCanNeitherSyncNorHarmTheIndex() throws IOException {
    try (ValueLogBackend first = open()) {
      model.fill(first, 1, "old");
      first.checkpoint();
      try (ValueLogBackend second = open(folder.copy())) {
        model.fill(second, 2, "second");
        second.checkpoint();
        new Model().fill(first, 1, "first");
        assertRefused(Reason.ROLLBACK, "taken the store over", first::compact);
        assertRefused(Reason.ROLLBACK, "taken the store over", () -> model.checkGet(first, "k"));
        assertEquals(0, model.errorsOf(second));
      }
    }
  }

  @Test
  void afterAnErrorInAMergeNoCheckpointPassesOverTheWrites() throws IOException {
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "value");
      broken = true;
      assertRefused(Reason.IO, "NoClassDefFoundError", store::compact);
      broken = false;
    }
    try (ValueLogBackend store = open()) {
      assertEquals(0, model.errorsOf(store));
    }
  }

  @Test
  void recoveryReadsOnlyWhatFollowsTheCheckpoint() throws IOException {
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "large".repeat(200));
      store.checkpoint();
      model.fill(store, 30, "small");
      crash.now();
    }
    try (ValueLogBackend store = open()) {
      assertTrue(store.traffic().decrypted() < 500);
      assertEquals(0, model.errorsOf(store));
    }
  }

  @Test
  void aLostAnswerOfTheAnchorIsNoFailureAndACloseIsFinal() throws IOException {
    anchor.retries = true;
    ValueLogBackend store = open();

    model.write(store, Model.randomBatch(new Random(3)), true);
    assertEquals(0, model.errorsOf(store));

    store.close();
    store.close();
    assertRefused(Reason.CLOSED, "closed", () -> model.checkGet(store, "k"));
    assertRefused(Reason.CLOSED, "closed", () -> model.fill(store, 1, "v"));
    assertRefused(Reason.CLOSED, "closed", store::compact);
  }

  private static void startUntilItWaits(Thread thread) {
    thread.start();
    while (thread.getState() == Thread.State.RUNNABLE
        || thread.getState() == Thread.State.BLOCKED) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  private void accept(LogFolder values) {
    ValueLogBackend.accept(parts(values, 1 << 20), ACCEPT);
  }
}
