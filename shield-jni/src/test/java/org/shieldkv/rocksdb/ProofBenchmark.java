package org.shieldkv.rocksdb;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.Filter;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.proofs.Digest;
import org.shieldkv.proofs.Query;
import org.shieldkv.proofs.Verifier;

/**
 * Compares a verifiable store with an anchored database without proofs, and times its proofs.
 * {@code docs/reference/benchmarks.md} has the command and the method.
 */
public final class ProofBenchmark {
  private static final int SLICES = 10;
  private static final int READS_PER_SLICE = 30_000;
  private static final int PROOFS = 40_000;
  private static final long CACHE_BYTES = 256 << 20;

  private interface Step {
    void run(long record) throws RocksDBException;
  }

  private final SplittableRandom random = new SplittableRandom(1);
  private final byte[] values = new byte[1 << 20];
  private final int valueBytes;
  private final long records;

  private ProofBenchmark(int valueBytes, long records) {
    this.valueBytes = valueBytes;
    this.records = records;
    random.nextBytes(values);
  }

  /** Takes a folder to work in, the bytes of a value, and numbers of records. */
  public static void main(String[] args) throws Exception {
    KeyPair signer = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    System.out.println("Warming up");
    for (int i = 1; i < args.length; i++) {
      Path folder = Files.createTempDirectory(Path.of(args[0]), "proofs");
      try {
        long records = i == 1 ? 300_000 : Long.parseLong(args[i]);
        String report = new ProofBenchmark(Integer.parseInt(args[1]), records).run(folder, signer);
        System.out.print(i == 1 ? "" : report);
      } finally {
        try (Stream<Path> tree = Files.walk(folder)) {
          for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(path);
          }
        }
      }
    }
  }

  private String run(Path folder, KeyPair signer) throws Exception {
    byte[] key = new byte[32];
    new SecureRandom().nextBytes(key);
    ShieldSettings settings =
        ShieldSettings.builder().key(key).anchor("file://" + folder.resolve("anchor")).build();
    try (ShieldEnv shield = ShieldEnv.open(settings);
        Cache cache = new LRUCache(CACHE_BYTES);
        Cache otherCache = new LRUCache(CACHE_BYTES);
        Filter filter = new BloomFilter(10);
        Options options = optionsWith(cache, filter);
        Options otherOptions = optionsWith(otherCache, filter);
        RocksDB plain = RocksDB.open(shield.applyTo(otherOptions, "plain"), folder + "/plain");
        VerifiableStore store = VerifiableStore.open(shield, options, folder + "/store", "store")) {
      double plainLoad =
          load(record -> plain.put(keyOf(record), value()), () -> plain.flushWal(true));
      double load =
          load(
              record -> store.put(keyOf(record), value()),
              () -> store.publish(signer.getPrivate()));
      store.awaitMerges();
      Digest digest =
          new Verifier(signer.getPublic(), store.name()).accept(store.publish(signer.getPrivate()));
      awaitQuiet();

      double plainReads = 0;
      double reads = 0;
      for (int slice = -3; slice < SLICES; slice++) {
        double first = read(record -> Objects.requireNonNull(plain.get(keyOf(record))));
        double second =
            read(record -> Objects.requireNonNull(store.get(keyOf(record)).orElse(null)));
        plainReads += slice < 0 ? 0 : first;
        reads += slice < 0 ? 0 : second;
      }
      double readCount = SLICES * READS_PER_SLICE;
      return "%,d records of %d bytes%n".formatted(records, valueBytes)
          + compare("writes", records / load, records / plainLoad)
          + compare("unproved reads", readCount / reads, readCount / plainReads)
          + prove(store, digest, "present", 0, readCount / plainReads)
          + prove(store, digest, "absent", records, readCount / plainReads)
          + "  disk %.2fx, live heap %d MiB%n"
              .formatted(
                  sizeOf(folder.resolve("store")) / sizeOf(folder.resolve("plain")), liveHeap());
    }
  }

  private interface Ending {
    void run() throws RocksDBException;
  }

  /** Returns the seconds until all is durable. */
  private double load(Step put, Ending ending) throws Exception {
    awaitQuiet();
    long start = System.nanoTime();
    for (long record = 0; record < records; record++) {
      put.run(record);
    }
    ending.run();
    return (System.nanoTime() - start) / 1e9;
  }

  private double read(Step get) throws RocksDBException {
    long start = System.nanoTime();
    for (int i = 0; i < READS_PER_SLICE; i++) {
      get.run(random.nextLong(records));
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private String prove(VerifiableStore store, Digest digest, String what, long first, double gets) {
    LongSummaryStatistics bytes = new LongSummaryStatistics();
    long making = 0;
    long checking = 0;
    for (int i = -PROOFS; i < PROOFS; i++) {
      Query query = Query.key(keyOf(first + random.nextLong(records)));
      long start = System.nanoTime();
      byte[] proof = store.prove(digest.sequence(), query);
      long made = System.nanoTime();
      if (digest.check(query, proof).records().isEmpty() == (first == 0)) {
        throw new IllegalStateException("A proof gave the wrong answer");
      }
      if (i >= 0) {
        checking += System.nanoTime() - made;
        making += made - start;
        bytes.accept(proof.length);
      }
    }
    return "  %s key: %.0f bytes (at most %d), made in %.1f us, checked in %.1f us%n"
            .formatted(
                what,
                bytes.getAverage(),
                bytes.getMax(),
                making / 1e3 / PROOFS,
                checking / 1e3 / PROOFS)
        + compare("  proved and checked", PROOFS * 1e9 / (making + checking), gets);
  }

  private static String compare(String what, double rate, double plainRate) {
    return "  %s: %,.0f/s, %.2fx of %,.0f/s%n".formatted(what, rate, rate / plainRate, plainRate);
  }

  private static Options optionsWith(Cache cache, Filter filter) {
    return new Options()
        .setCreateIfMissing(true)
        .setCompressionType(CompressionType.NO_COMPRESSION)
        .setTableFormatConfig(
            new BlockBasedTableConfig().setBlockCache(cache).setFilterPolicy(filter));
  }

  /** Sixteen bytes, in an order that has nothing to do with the records'. */
  private static byte[] keyOf(long record) {
    return ByteBuffer.allocate(16).putLong(record * 0x9E3779B97F4A7C15L).putLong(record).array();
  }

  private byte[] value() {
    int offset = random.nextInt(values.length - valueBytes);
    return Arrays.copyOfRange(values, offset, offset + valueBytes);
  }

  /** Until no compaction or merge uses the processor. */
  private static void awaitQuiet() throws InterruptedException {
    for (long before = -1000; processorMillis() - before > 50; Thread.sleep(500)) {
      before = processorMillis();
    }
  }

  private static long processorMillis() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
  }

  private static double sizeOf(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }

  private static long liveHeap() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20;
  }
}
