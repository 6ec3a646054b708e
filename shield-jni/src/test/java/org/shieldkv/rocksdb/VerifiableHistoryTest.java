package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.TestMode.quickOrLong;

import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.rocksdb.Options;
import org.shieldkv.proofs.Answer;
import org.shieldkv.proofs.Digest;
import org.shieldkv.proofs.Query;
import org.shieldkv.rocksdb.internal.proofs.ProofsConfig;
import org.shieldkv.testing.ChildJvm;

/** Random histories, whose every proved answer must be what a plain map held at that time. */
@Timeout(1800)
class VerifiableHistoryTest extends VerifiableTestCase {
  private static final String[] TAILS = {"", "", "", "\0", "\0\0", "\u00ff", "-longer-key"};

  /** By key and time; a null value is a deletion. */
  private final NavigableMap<String, NavigableMap<Instant, String>> model = new TreeMap<>();

  static IntStream seeds() {
    return IntStream.range(0, quickOrLong(4, 60));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void provedAnswersMatchAMapThroughFlushesMergesAndRestarts(int seed) {
    Random random = new Random(seed);
    int keys = seed % 2 == 0 ? 40 : 1500;
    AtomicLong clock = new AtomicLong(1_000_000);
    ProofsConfig tuning =
        new ProofsConfig(
            Duration.ofMillis(seed % 4 < 2 ? 500 : 100_000),
            4,
            8 << 10,
            200,
            () -> Instant.ofEpochMilli(clock.get()));
    VerifiableStore store = store(tuning);
    Deque<Digest> kept = new ArrayDeque<>(List.of(publish(store)));
    for (int step = 0; step < quickOrLong(1200, 4000); step++) {
      clock.addAndGet(random.nextInt(100) == 0 ? -20 : 1);
      int choice = random.nextInt(1000);
      if (choice < 850) {
        write(store, random, keys, step);
      } else if (choice < 975) {
        ask(store, List.copyOf(kept).get(random.nextInt(kept.size())), random, keys);
      } else if (choice < 992) {
        kept.add(publish(store));
        if (kept.size() > tuning.keptDigests()) {
          kept.remove();
        }
      } else if (choice < 995) {
        store.compact();
      } else {
        store.close();
        store = store(tuning);
      }
    }
    Digest last = publish(store);
    assertThat(proved(store, last, all())).isNotEmpty().isEqualTo(expected(all(), last.time()));
  }

  @Test
  void aKilledWriterLosesNoWriteAndNeverSignsASecondHistory() throws Exception {
    Random random = new Random(1);
    Path scratch = Files.createDirectory(folder.resolve("scratch"));
    for (int round = 0; round < quickOrLong(3, 60); round++) {
      Process child = new ChildJvm().in(scratch).command(Writer.class.getName(), folder).start();
      Digest seen = null;
      try (BufferedReader lines = child.inputReader(UTF_8)) {
        for (int left = 2 + random.nextInt(5); left > 0; ) {
          String line = lines.readLine();
          if (line.startsWith("digest ")) {
            seen = verifier.accept(HexFormat.of().parseHex(line.substring(7)));
            left--;
          }
        }
        Thread.sleep(random.nextInt(30));
      } finally {
        child.destroyForcibly().waitFor();
      }
      try (VerifiableStore store = store(Writer.TUNING)) {
        int count = Integer.parseInt(text(store.get(bytes("count")).orElseThrow()));
        Map<String, String> then = proved(store, seen, all());
        assertThat(then).isEqualTo(Writer.after(Integer.parseInt(then.get("count"))));
        assertThat(count).isGreaterThanOrEqualTo(Integer.parseInt(then.get("count")));
        assertThat(proved(store, publish(store), all())).isEqualTo(Writer.after(count));
      }
    }
  }

  /** Goes on from the store's count until it is killed. */
  static final class Writer {
    static final ProofsConfig TUNING =
        new ProofsConfig(Duration.ofMillis(50), 1000, 8 << 10, 200, InstantSource.system());

    public static void main(String[] args) {
      Path folder = Path.of(args[0]);
      ShieldEnv shield = anchoredIn(folder);
      Options options = new Options().setCreateIfMissing(true).setWriteBufferSize(64 << 10);
      VerifiableStore store =
          VerifiableStore.open(shield, options, folder.resolve("db").toString(), NAME, TUNING);
      int count = store.get(bytes("count")).map(value -> Integer.parseInt(text(value))).orElse(0);
      while (true) {
        count++;
        store.write(
            new VerifiableStore.Batch()
                .delete(bytes(count * 7 % 1009))
                .put(bytes(count * 13 % 1009), bytes(count))
                .put(bytes("count"), bytes(count)));
        if (count % 300 == 0) {
          System.out.println("digest " + HexFormat.of().formatHex(store.publish(KEY)));
        }
      }
    }

    static Map<String, String> after(int count) {
      Map<String, String> map = new TreeMap<>(Map.of("count", "" + count));
      for (int i = 1; i <= count; i++) {
        map.remove("" + i * 7 % 1009);
        map.put("" + i * 13 % 1009, "" + i);
      }
      return map;
    }
  }

  private void write(VerifiableStore store, Random random, int keys, int step) {
    VerifiableStore.Batch batch = new VerifiableStore.Batch();
    Map<String, String> changes = new HashMap<>();
    for (int left = random.nextInt(10) == 0 ? 8 : 1; left > 0; left--) {
      String key = key(random, keys);
      String value = random.nextInt(4) == 0 ? null : (step + "." + left).repeat(random.nextInt(4));
      changes.put(key, value);
      batch = value == null ? batch.delete(bytes(key)) : batch.put(bytes(key), bytes(value));
    }
    Instant time = store.write(batch);
    changes.forEach(
        (key, value) -> model.computeIfAbsent(key, k -> new TreeMap<>()).put(time, value));
  }

  private void ask(VerifiableStore store, Digest digest, Random random, int keys) {
    String from = key(random, keys);
    String to = key(random, keys);
    Query query =
        from.compareTo(to) < 0 ? Query.range(bytes(from), bytes(to)) : Query.key(bytes(from));
    Instant time = digest.time();
    if (random.nextBoolean()) {
      long span = Math.min(Duration.between(digest.horizon(), time).toNanos(), 3_000_000_000L);
      time = time.minusNanos(random.nextInt(5) == 0 ? span : random.nextLong(span + 1));
      query = query.at(time);
    }
    Map<String, String> paged = new TreeMap<>();
    Optional<Query> page = Optional.of(query.limit(1 + random.nextInt(200)));
    while (page.isPresent()) {
      Answer answer = digest.check(page.get(), store.prove(digest.sequence(), page.get()));
      paged.putAll(mapOf(answer));
      page = answer.next();
    }
    Map<String, String> unproved = new TreeMap<>();
    store.scan(query.at(time), (key, value) -> unproved.put(text(key), text(value)));
    assertThat(proved(store, digest, query))
        .isEqualTo(expected(query, time))
        .isEqualTo(paged)
        .isEqualTo(unproved);
  }

  private Map<String, String> expected(Query query, Instant time) {
    Map<String, String> records = new TreeMap<>();
    model
        .subMap(text(query.from()), query.to().map(VerifiableTestCase::text).orElse("\uffff"))
        .forEach(
            (key, versions) ->
                Optional.ofNullable(versions.floorEntry(time))
                    .map(Map.Entry::getValue)
                    .ifPresent(value -> records.put(key, value)));
    return records;
  }

  private static String key(Random random, int keys) {
    return random.nextInt(keys) + TAILS[random.nextInt(TAILS.length)];
  }
}
