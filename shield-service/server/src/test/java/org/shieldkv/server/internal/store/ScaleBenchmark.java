package org.shieldkv.server.internal.store;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.server.internal.store.backend.Backend;

/**
 * Fills a store with 1 KB records in random order, and prints its memory, its space after
 * collection and its recovery times at each size. {@code docs/reference/benchmarks.md} has the
 * command.
 */
public final class ScaleBenchmark {
  private static final int KEY_BYTES = 24;
  private static final int VALUE_BYTES = 1000;

  /** What the guard adds to a value. */
  private static final int LABEL_BYTES = 32;

  private static final int REPLACED = 500_000;
  private static final int BATCH = 100;
  private static final int CAP_MIB = 64;

  private final Path folder;
  private final ShieldSettings values;
  private final Random random = new Random(1);
  private Backend store;
  private long heapBytes;

  private ScaleBenchmark(Path folder, String index) {
    this.folder = folder;
    values =
        ShieldSettings.builder()
            .key(Entropy.bytes(32))
            .set("shield.server.dir", folder.resolve("data").toString())
            .set("shield.server.index", index)
            .set("shield.server.cache.bytes", CAP_MIB + "m")
            .set(
                index.equals("trusted") ? "shield.trusted.dir" : "shield.anchor",
                folder.resolve("trusted").toString())
            .build();
    store = Backends.open(values);
  }

  /** Takes an empty folder, the index, and the numbers of records in rising order. */
  public static void main(String[] arguments) throws IOException {
    ScaleBenchmark benchmark = new ScaleBenchmark(Path.of(arguments[0]), arguments[1]);

    System.out.println(
        "| Records | Puts/s | Heap, MiB | Resident, MiB | Space | Recovery after 0, 10,000 and 40,000 writes, ms |");
    long have = 0;
    for (String size : List.of(arguments).subList(2, arguments.length)) {
      benchmark.measure(have, Long.parseLong(size));
      have = Long.parseLong(size);
    }
    benchmark.store.close();
  }

  private void measure(long have, long records) throws IOException {
    long start = System.nanoTime();
    put(LongStream.range(have, records).iterator());
    double rate = (double) (records - have) * 1e9 / (double) (System.nanoTime() - start);
    heapBytes = 0;
    for (int sample = 0; sample < 50; sample++) {
      put(random.longs(REPLACED / 50, 0, records).iterator());
      heapBytes = Math.max(heapBytes, usedHeap());
    }
    store.compact();
    double space = (double) sizeOf(folder) / records / (KEY_BYTES + VALUE_BYTES);
    List<Long> recoveries = new ArrayList<>();
    for (int writes : List.of(0, 10_000, 40_000)) {
      recoveries.add(recoveryMillis(writes, records));
    }
    String peak =
        Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
    System.out.printf(
        "| %,d | %,.0f | %d | %d | %.3f | %s |%n",
        records, rate, heapBytes >> 20, Long.parseLong(peak) >> 10, space, recoveries);
  }

  /** A store that cannot reach its anchor closes without a checkpoint, as if it had crashed. */
  private long recoveryMillis(int writes, long records) throws IOException {
    put(random.longs(writes, 0, records).iterator());
    store.write(Backend.Space.RECORDS, List.of(), true);
    Files.move(folder.resolve("trusted"), folder.resolve("away"));
    store.close();
    Files.move(folder.resolve("away"), folder.resolve("trusted"));
    long start = System.nanoTime();
    store = Backends.open(values);
    return (System.nanoTime() - start) / 1_000_000;
  }

  /** Like the guard, it reads each record before it writes it. */
  private void put(java.util.PrimitiveIterator.OfLong numbers) {
    while (numbers.hasNext()) {
      List<Edit> edits = new ArrayList<>();
      while (numbers.hasNext() && edits.size() < BATCH) {
        byte[] key =
            ByteBuffer.allocate(KEY_BYTES)
                .putLong(numbers.nextLong() * 0x9e3779b97f4a7c15L)
                .array();
        byte[] old = store.get(Backend.Space.RECORDS, key);
        if (old != null && !Arrays.equals(old, 0, KEY_BYTES, key, 0, KEY_BYTES)) {
          throw new AssertionError("A record has another's value");
        }
        edits.add(new Edit(key, Arrays.copyOf(key, VALUE_BYTES + LABEL_BYTES)));
      }
      store.write(Backend.Space.RECORDS, edits, false);
    }
  }

  private static long usedHeap() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static long sizeOf(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }
}
