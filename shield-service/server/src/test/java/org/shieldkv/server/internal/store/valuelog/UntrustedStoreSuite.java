package org.shieldkv.server.internal.store.valuelog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.server.internal.store.backend.Backend;
import org.shieldkv.server.internal.store.valuelog.index.Index;
import org.shieldkv.server.internal.store.valuelog.index.SealedTree;
import org.shieldkv.server.internal.store.valuelog.untrusted.UntrustedStore;

/** What holds with the sealed tree in any outside store, honest or not. */
public abstract class UntrustedStoreSuite extends ValueLogSuite {
  static final AuditEvent ACCEPT = AuditEvent.here(AuditEvent.Action.ACCEPT, "A test", "");
  private static final int PAGE_BYTES = 400;

  private UntrustedStore outside;
  Ledger ledger;
  private int cacheBytes = 4000;

  /** The same one at each call. */
  protected abstract UntrustedStore openOutside() throws IOException;

  @BeforeEach
  final void connect() throws IOException {
    outside = openOutside();
    forgetIndex();
  }

  @AfterEach
  final void disconnect() {
    outside.close();
  }

  @Override
  final Index openIndex() {
    return new SealedTree(crash.watch(UntrustedStore.class, ledger), cacheBytes, PAGE_BYTES);
  }

  /** A new store gives its rows new names. */
  @Override
  final void forgetIndex() {
    ledger = new Ledger(outside);
  }

  @Override
  final void crashIndex(Random random) {
    ledger.crash(random);
  }

  @Override
  final void assertIndexTakesNoSpace() {
    assertEquals(0, ledger.live.size());
  }

  @Test
  void anAcceptLeavesTheOldRowsToOthersOnlyIfTheyAreShared() throws IOException {
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "old");
    }
    List<byte[]> old = List.copyOf(ledger.live.keySet());
    anchor = new MemoryAnchor();

    ValueLogBackend.accept(parts(openFolder(), 1 << 20), ACCEPT);

    try (ValueLogBackend store = open()) {
      assertEquals(0, model.errorsOf(store));
      model.fill(store, 1, "new");
      store.compact();
    }
    assertEquals(
        outside.isShared() ? old.size() : 0,
        old.stream().filter(row -> outside.get(row) != null).count());
  }

  @Test
  void anIndexThatOutgrowsItsCacheAnswersAlike() throws IOException {
    cacheBytes = 256 << 10;
    try (ValueLogBackend store = open()) {
      for (String value : List.of("old", "new")) {
        model.write(
            store,
            IntStream.range(0, 500)
                .mapToObj(i -> new Edit(Model.bytes(i + "k".repeat(400)), Model.bytes(value + i)))
                .toList(),
            false);
        store.checkpoint();
        model.checkScan(store, "", "", Integer.MAX_VALUE);
        model.records.keySet().forEach(key -> model.checkGet(store, key));
      }
    }
  }

  @Test
  void whatIsSyncedOutlastsTheConnection() throws IOException {
    byte[] kept = {0, 1};
    byte[] gone = {0, (byte) 0xff};
    String table = outside.chooseTable(null);
    outside.createTable();
    outside.put(kept, new byte[] {1});
    outside.put(gone, new byte[] {2});
    outside.sync();
    outside.delete(gone);
    outside.sync();
    outside.close();
    outside = openOutside();
    outside.chooseTable(table);
    assertArrayEquals(new byte[] {1}, outside.get(kept));
    assertNull(outside.get(gone));
  }

  @Test
  void noRowShowsAKeyOrAValueOrIsWrittenTwice() throws IOException {
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "secret");
      store.checkpoint();
      Map<byte[], byte[]> first = new TreeMap<>(ledger.ever);
      model.fill(store, 2, "secret");
      store.compact();
      first.forEach((key, row) -> assertArrayEquals(row, ledger.ever.get(key)));
    }
    assertTrue(ledger.ever.size() > 20);
    ledger.ever.forEach(
        (key, row) ->
            assertFalse(
                (new String(key, ISO_8859_1) + new String(row, ISO_8859_1))
                    .matches("(?s).*(secret|customer).*")));
  }

  @Test
  void everyLieAboutARowIsAnErrorBeforeAndAfterCollectionAndRestart() throws IOException {
    cacheBytes = 0;
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "old");
      store.checkpoint();
      model.fill(store, 2, "new");
      model.fill(store, 5, null);
      store.checkpoint();
      tellEveryLie(store, 0);
      store.compact();
      tellEveryLie(store, 1);
    }
    try (ValueLogBackend store = open()) {
      tellEveryLie(store, 2);
    }
  }

  @Test
  void resurrectedRowsChangeNoAnswerAndAStoreThatIsPutBackIsRefused() throws IOException {
    cacheBytes = 0;
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "old");
      store.checkpoint();
      model.fill(store, 2, null);
      store.compact();
      ledger.ever.forEach(outside::put);
      outside.sync();
      assertEquals(0, model.errorsOf(store));

      ledger.live.keySet().forEach(outside::delete);
      outside.sync();
      assertEquals(Model.KEYS + 2, model.errorsOf(store));
    }
    assertRefused(Reason.DAMAGED, "does not have the index page", this::open);
  }

  @Test
  void aLieDuringAMergeStopsTheStoreAndLosesNothing() throws IOException {
    cacheBytes = 0;
    try (ValueLogBackend store = open()) {
      model.fill(store, 1, "old");
      store.checkpoint();
      model.fill(store, 1, "new");
      Map.Entry<byte[], byte[]> row = ledger.live.firstEntry();
      tell(row.getKey(), flipped(row.getValue(), 0));
      assertRefused(Reason.DAMAGED, "altered row", store::checkpoint);
      assertRefused(Reason.DAMAGED, "altered row", () -> model.fill(store, 1, "newer"));
      tell(row.getKey(), row.getValue());
    }
    try (ValueLogBackend store = open()) {
      assertEquals(0, model.errorsOf(store));
    }
  }

  private void tellEveryLie(Backend store, int phase) {
    ledger.sync();
    List<byte[]> names = List.copyOf(ledger.live.keySet());
    List<byte[]> stale =
        ledger.ever.entrySet().stream()
            .filter(row -> !ledger.live.containsKey(row.getKey()))
            .map(Map.Entry::getValue)
            .toList();
    Random random = new Random(phase);
    for (int index = phase % stride(); index < names.size(); index += LONG ? 1 : stride()) {
      byte[] truth = ledger.live.get(names.get(index));
      byte[] forged = new byte[truth.length];
      random.nextBytes(forged);
      for (byte[] lie :
          Arrays.asList(
              null,
              stale.get(random.nextInt(stale.size())),
              ledger.live.get(names.get((index + 1) % names.size())),
              forged,
              flipped(truth, random.nextInt(truth.length)),
              Arrays.copyOf(truth, random.nextInt(20)))) {
        tell(names.get(index), lie);
        assertTrue(model.errorsOf(store) > 1);
      }
      tell(names.get(index), truth);
    }
    assertEquals(0, model.errorsOf(store));
  }

  private void tell(byte[] key, byte[] value) {
    if (value == null) {
      outside.delete(key);
    } else {
      outside.put(key, value);
    }
    outside.sync();
  }
}
