package org.shieldkv.server.internal.store.valuelog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;
import org.shieldkv.server.internal.store.backend.Backend;
import org.shieldkv.server.internal.store.valuelog.files.LocalFolder;
import org.shieldkv.server.internal.store.valuelog.files.LogFolder;
import org.shieldkv.server.internal.store.valuelog.files.StagedFolder;
import org.shieldkv.server.internal.store.valuelog.files.ValueFileKind;
import org.shieldkv.server.internal.store.valuelog.index.Index;
import org.shieldkv.testing.TestMode;

/**
 * What holds with every index. Pages and logs are tiny, so that a few records make a deep tree and
 * many logs. It uses JUnit's assertions, since it also runs on HBase's class path.
 */
@Timeout(900)
public abstract class ValueLogSuite {
  static final boolean LONG = TestMode.LONG;
  static final int LOG_BYTES = 1500;
  private static final ShieldSettings KEY = ShieldSettings.builder().key(new byte[32]).build();

  @TempDir protected Path temp;
  final Model model = new Model();
  MemoryAnchor anchor = new MemoryAnchor();
  Crash crash = Crash.never();

  /** The same one at each call. */
  protected LogFolder openFolder() throws IOException {
    return new LocalFolder(temp.resolve("values"));
  }

  /** A quick run crashes at every so many steps. */
  protected abstract int stride();

  /** The same one at each call, until {@link #forgetIndex}. */
  abstract Index openIndex();

  abstract void forgetIndex();

  void crashIndex(Random random) {}

  /** For a store without entries. */
  void assertIndexTakesNoSpace() {}

  /** The folder where files start, if it is not that of the values. */
  MemoryFolder trustedFolder() {
    return null;
  }

  @Test
  void randomHistoriesGiveTheAnswersOfAMap() throws IOException {
    Random random = new Random(1);
    ValueLogBackend store = open();
    store.write(
        Backend.Space.STATE, List.of(new Edit(Model.bytes(Model.key(1)), new byte[] {7})), true);
    for (int step = 0; step < (LONG ? 10_000 : 2000 / Math.min(stride(), 8)); step++) {
      int choice = random.nextInt(100);
      String key = Model.key(random.nextInt(Model.KEYS));
      if (choice < 45) {
        model.write(store, Model.randomBatch(random), random.nextInt(5) == 0);
      } else if (choice < 65) {
        model.checkGet(store, key);
      } else if (choice < 90) {
        model.checkScan(
            store,
            key,
            choice % 2 == 0 ? "" : Model.key(random.nextInt(Model.KEYS)),
            1 + random.nextInt(30));
      } else if (choice < 95) {
        store.checkpoint();
      } else if (choice < 97) {
        store.compact();
      } else {
        if (choice == 99) {
          crash.now();
        }
        store.close();
        store = open();
      }
    }
    assertEquals(0, model.errorsOf(store));
    assertArrayEquals(new byte[] {7}, store.get(Backend.Space.STATE, Model.bytes(Model.key(1))));
    store.close();
  }

  @Test
  void aScanSeesOneMomentWhileWritersCheckpointsAndTheCollectorGoOn() throws Exception {
    int rounds = LONG ? 2000 : 400 / Math.min(stride(), 8);
    ExecutorService threads = Executors.newCachedThreadPool();
    try (ValueLogBackend store = ValueLogBackend.start(parts(openFolder(), 16 << 10))) {
      model.fill(store, 1, "cold");
      List<Future<?>> writers = new ArrayList<>();
      for (String group : List.of("x", "y")) {
        writers.add(threads.submit(() -> countUp(store, group, rounds)));
      }
      for (int last = 0; !writers.stream().allMatch(Future::isDone); ) {
        Map<String, String> seen = Model.scan(store, "x", "y", Integer.MAX_VALUE);
        if (!seen.isEmpty()) {
          int round = Integer.parseInt(seen.get("x0"));
          assertEquals(Collections.nCopies(8, "" + round), List.copyOf(seen.values()));
          assertTrue(round >= last);
          last = round;
        }
        model.checkGet(store, Model.key(last % Model.KEYS));
      }
      for (Future<?> writer : writers) {
        writer.get();
      }
      model.checkScan(store, "", "x", Integer.MAX_VALUE);
    } finally {
      threads.shutdown();
    }
    try (LogFolder folder = openFolder()) {
      assertTrue(logsIn(folder).size() < 15 + rounds / 10, "The collector has not kept up");
    }
  }

  @Test
  void anAlteredValueLogIsAnErrorAndTheCollectorLosesNothingOverIt() throws IOException {
    List<BinaryOperator<byte[]>> alterations =
        List.of(
            (own, other) -> flipped(own, own.length / 2),
            (own, other) -> Arrays.copyOf(own, own.length / 2),
            (own, other) -> null,
            (own, other) -> other,
            (own, other) -> Arrays.copyOfRange(own, ByteBuffer.wrap(own).getInt(), own.length));
    int round = 0;
    for (BinaryOperator<byte[]> alteration : alterations) {
      for (boolean collected :
          LONG || stride() < 20 ? List.of(false, true) : List.of(round % 2 == 0)) {
        try (ValueLogBackend store = open()) {
          model.fill(store, 1, "secret-" + round++);
          if (collected) {
            model.fill(store, 2, "newer");
            store.compact();
          }
        }
        String name;
        byte[] original;
        try (LogFolder folder = openFolder()) {
          List<String> logs = logsIn(folder);
          name = logs.get(logs.size() - 2);
          original = read(folder, name);
          assertFalse(new String(original, ISO_8859_1).matches("(?s).*(secret|customer).*"));
          replace(
              folder, name, alteration.apply(original, read(folder, logs.get(logs.size() - 1))));
        }
        try (ValueLogBackend store = open()) {
          assertTrue(model.errorsOf(store) > 1);
          model.fill(store, 3, null);
          assertRefused(Reason.DAMAGED, name, store::compact);
        }
        try (LogFolder folder = openFolder()) {
          replace(folder, name, original);
        }
        try (ValueLogBackend store = open()) {
          assertEquals(0, model.errorsOf(store));
        }
      }
    }
  }

  @Test
  void aCrashAtAnyStepLosesNoSyncedWriteAndLeaksNothing() throws IOException {
    int stride = LONG ? Math.max(1, stride() / 20) : stride();
    int steps = 0;
    while (crashesAt(steps, false) && crashesAt(steps, true)) {
      steps += stride;
    }
    assertTrue(steps > 150, "The script has only " + steps + " steps");
  }

  /** Without a power cut, no acknowledged write may be lost. With one, recovery crashes too. */
  private boolean crashesAt(int steps, boolean powerCut) throws IOException {
    forgetIndex();
    anchor = new MemoryAnchor();
    MemoryFolder folder = new MemoryFolder();
    Random script = new Random(2);
    Model written = new Model();
    // The states that recovery may find, from the last one that was promised.
    List<Map<String, String>> allowed = new ArrayList<>(List.of(Map.of()));
    crash = new Crash(steps);
    try (ValueLogBackend store = new ValueLogBackend(parts(folder, 1 << 20), Optional.empty())) {
      for (int batch = 1; batch <= 30; batch++) {
        List<Edit> edits = Model.randomBatch(script);
        written.apply(edits);
        allowed.add(Map.copyOf(written.records));
        store.write(Backend.Space.RECORDS, edits, batch % 4 == 0);
        if (batch % 4 == 0 || !powerCut) {
          allowed.subList(0, allowed.size() - 1).clear();
        }
        if (batch == 10) {
          store.checkpoint();
        } else if (batch == 23) {
          store.compact();
        }
      }
    } catch (ShieldException e) {
      assertEquals("crashed", e.getMessage());
    }
    boolean crashed = crash.hasHappened();
    Random luck = new Random(steps * 7919L);
    crashIndex(luck);
    if (powerCut) {
      // Every other time, the first recovery still finds what is only in the page cache.
      if (luck.nextBoolean()) {
        losePower(folder, luck);
      }
      crash = new Crash(luck.nextInt(60));
      try {
        new ValueLogBackend(parts(folder, 1 << 20), Optional.empty()).close();
      } catch (ShieldException e) {
        assertEquals("crashed", e.getMessage());
      }
      crashIndex(luck);
      losePower(folder, luck);
    }
    try (ValueLogBackend store = open(folder)) {
      assertTrue(allowed.contains(Model.all(store)), "After " + steps + " steps");
      store.compact();
      assertTrue(allowed.contains(Model.all(store)), "After " + steps + " steps and a collection");
      written.fill(store, 1, null);
      store.compact();
      assertIndexTakesNoSpace();
      assertTrue(folder.list().size() <= 2, folder.list().toString());
    }
    return crashed;
  }

  final ValueLogBackend open() throws IOException {
    return open(openFolder());
  }

  final ValueLogBackend open(LogFolder folder) {
    crash = Crash.never();
    return new ValueLogBackend(parts(folder, 1 << 20), Optional.empty());
  }

  final BackendParts parts(LogFolder values, long memtableBytes) {
    LogFolder folder = crash.watch(LogFolder.class, values);
    boolean twin = trustedFolder() != null;
    return new BackendParts(
        twin ? new StagedFolder(crash.watch(LogFolder.class, trustedFolder()), folder) : folder,
        openIndex(),
        crash.watch(Anchor.class, anchor),
        new Slot("test", "guarded"),
        twin ? Duration.ofHours(1) : Duration.ZERO,
        KEY.openKeySource(),
        memtableBytes,
        LOG_BYTES);
  }

  static void assertRefused(
      Reason reason, String words, org.junit.jupiter.api.function.Executable call) {
    ShieldException refusal = assertThrows(ShieldException.class, call);
    assertEquals(reason, refusal.reason(), refusal.getMessage());
    assertTrue(refusal.getMessage().contains(words), refusal.getMessage());
  }

  static byte[] flipped(byte[] bytes, int position) {
    byte[] copy = bytes.clone();
    copy[position] ^= 1;
    return copy;
  }

  /** Those that are not empty, in order. */
  static List<String> logsIn(LogFolder folder) throws IOException {
    List<String> names = new ArrayList<>();
    for (long id : ValueFileKind.LOG.idsIn(folder.list())) {
      if (read(folder, ValueFileKind.LOG.nameOf(id)).length > 0) {
        names.add(ValueFileKind.LOG.nameOf(id));
      }
    }
    return names;
  }

  private void losePower(MemoryFolder folder, Random luck) {
    Stream.of(folder, trustedFolder())
        .filter(Objects::nonNull)
        .forEach(each -> each.losePower(luck));
  }

  private static void countUp(Backend store, String group, int rounds) {
    for (int round = 0; round < rounds; round++) {
      byte[] value = Model.bytes("" + round);
      store.write(
          Backend.Space.RECORDS,
          IntStream.range(0, 8).mapToObj(i -> new Edit(Model.bytes(group + i), value)).toList(),
          round % 10 == 0);
      assertArrayEquals(value, store.get(Backend.Space.RECORDS, Model.bytes(group + 3)));
    }
  }

  private static byte[] read(LogFolder folder, String name) throws IOException {
    try (RemoteStorage.Reader in = folder.open(name)) {
      ByteBuffer bytes = ByteBuffer.allocate((int) in.length());
      in.read(0, bytes);
      return bytes.array();
    }
  }

  private static void replace(LogFolder folder, String name, byte[] content) throws IOException {
    folder.delete(name);
    if (content != null) {
      try (RemoteStorage.Writer out = folder.create(name)) {
        out.append(ByteBuffer.wrap(content));
      }
    }
  }
}
