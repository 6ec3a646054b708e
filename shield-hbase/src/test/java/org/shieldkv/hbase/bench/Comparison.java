package org.shieldkv.hbase.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.shieldkv.hbase.Child;
import org.shieldkv.ycsb.internal.bench.Spread;
import org.shieldkv.ycsb.internal.process.ScratchFolder;
import org.shieldkv.ycsb.internal.report.Host;

/**
 * Runs YCSB on each contender's own HBase, in short turns. {@code docs/benchmarks.md} has the
 * method.
 */
public final class Comparison {
  private static final String USAGE =
      "usage: run bench [--quick] [--rounds N] [--workloads LETTERS] [--contenders NAME,...]";
  private static final int TURNS_PER_ROUND = 24;
  private static final int WARM_UP_TURNS = 32;
  private static final int OPERATIONS_PER_TURN = 500;

  /** A scan reads fifty records on average. */
  private static final int SCANS_PER_TURN = 80;

  private final Map<Contender, Child> running = new EnumMap<>(Contender.class);
  private final Set<Contender> contenders = EnumSet.allOf(Contender.class);
  private String workloads = "cbafde";
  private int rounds = 3;
  private boolean quick;

  public static void main(String[] arguments) throws Exception {
    Comparison comparison = new Comparison();
    try {
      comparison.parse(new ArrayDeque<>(List.of(arguments)));
    } catch (IllegalArgumentException | NoSuchElementException e) {
      System.err.println(USAGE + "\nThe contenders are " + List.of(Contender.values()));
      System.exit(2);
    }
    try (ScratchFolder scratch =
        new ScratchFolder(Path.of(System.getProperty("java.io.tmpdir")), "shield-hbase-")) {
      Runtime.getRuntime().addShutdownHook(new Thread(comparison::endChildren));
      try {
        comparison.run(scratch.path());
      } finally {
        comparison.endChildren();
      }
    }
  }

  private void parse(Deque<String> words) {
    while (!words.isEmpty()) {
      switch (words.pop()) {
        case "--quick" -> quick = true;
        case "--rounds" -> rounds = Integer.parseInt(words.pop());
        case "--workloads" -> workloads = words.pop().toLowerCase(Locale.ROOT);
        case "--contenders" ->
            contenders.retainAll(
                Stream.of(("plain," + words.pop()).split(",")).map(Contender::named).toList());
        default -> throw new IllegalArgumentException();
      }
    }
    if (rounds < 1 || !workloads.matches("[a-f]+")) {
      throw new IllegalArgumentException();
    }
  }

  private void run(Path folder) throws Exception {
    long records = (quick ? 8L << 20 : 1L << 30) / Trial.RECORD_BYTES;
    System.out.printf(
        "%s%s%n%,d records of %,d bytes, caches of %s MiB, %s client threads, %s rounds%n%n",
        quick ? "QUICK RUN: " : "",
        Host.of(folder),
        records,
        Trial.RECORD_BYTES,
        Trial.CACHE_BYTES >> 20,
        Trial.THREADS,
        rounds);
    for (Contender contender : contenders) {
      System.err.println("starting " + contender);
      Path home = Files.createDirectory(folder.resolve(contender.toString()));
      List<String> options = List.of("-Xms1500m", "-Xmx1500m", "-Djava.io.tmpdir=" + home);
      synchronized (running) {
        running.put(contender, new Child(options, Trial.class, contender, home, records));
      }
      ask(contender, "prepare a");
    }
    System.err.println("loading");
    for (Contender contender : contenders) {
      tell(contender, "load");
    }
    for (Contender contender : contenders) {
      System.out.printf("%s stores %,d bytes%n", contender, answerOf(contender));
    }
    System.out.printf(
        "%n| workload | contender | ops/s | x plain (min to max) | CPU/op |%n| --- | --- | ---: | --- | ---: |%n");
    for (int i = 0; i < workloads.length(); i++) {
      compare(workloads.charAt(i));
    }
  }

  private void compare(char letter) throws Exception {
    int operations = (letter == 'e' ? SCANS_PER_TURN : OPERATIONS_PER_TURN) / (quick ? 20 : 1);
    for (Contender contender : contenders) {
      ask(contender, "prepare " + letter);
      ask(
          contender,
          "run " + operations * WARM_UP_TURNS * (workloads.indexOf(letter) == 0 ? 6 : 1));
    }
    Map<Contender, double[]> rates = new EnumMap<>(Contender.class);
    Map<Contender, Duration> cpu = new EnumMap<>(Contender.class);
    List<Contender> order = new ArrayList<>(contenders);
    for (int round = 0; round < rounds; round++) {
      Map<Contender, Long> nanos = new EnumMap<>(Contender.class);
      for (Contender contender : order) {
        ask(contender, "cache");
      }
      for (int turn = 0; turn < TURNS_PER_ROUND; turn++) {
        Collections.rotate(order, 1);
        for (Contender contender : order) {
          Duration before = running.get(contender).cpuTime();
          nanos.merge(contender, ask(contender, "run " + operations), Long::sum);
          cpu.merge(contender, running.get(contender).cpuTime().minus(before), Duration::plus);
        }
      }
      for (Contender contender : order) {
        rates.computeIfAbsent(contender, any -> new double[rounds])[round] =
            1e9 * operations * TURNS_PER_ROUND / nanos.get(contender);
      }
    }
    for (Contender contender : contenders) {
      double[] own = rates.get(contender);
      Spread ratio =
          Spread.of(
                  IntStream.range(0, rounds)
                      .mapToDouble(i -> own[i] / rates.get(Contender.PLAIN)[i])
                      .toArray())
              .orElseThrow();
      System.out.printf(
          Locale.ROOT,
          "| %S | %s | %,.0f | %.2f (%.2f to %.2f) | %,d us |%n",
          letter,
          contender,
          Spread.of(own).orElseThrow().median(),
          ratio.median(),
          ratio.min(),
          ratio.max(),
          cpu.get(contender).toNanos() / (1000L * operations * TURNS_PER_ROUND * rounds));
    }
  }

  /** The contender runs, with its flushes and compactions, only until it has answered. */
  private long ask(Contender contender, String command) throws Exception {
    tell(contender, command);
    return answerOf(contender);
  }

  private void tell(Contender contender, String command) throws Exception {
    running.get(contender).signal("CONT");
    running.get(contender).send(command);
  }

  private long answerOf(Contender contender) throws Exception {
    Child child = running.get(contender);
    long answer = Long.parseLong(child.await("done "));
    child.signal("STOP");
    return answer;
  }

  private void endChildren() {
    synchronized (running) {
      running.values().forEach(Child::close);
    }
  }

  private Comparison() {}
}
