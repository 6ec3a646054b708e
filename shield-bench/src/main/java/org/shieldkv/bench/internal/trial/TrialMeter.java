package org.shieldkv.bench.internal.trial;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.shieldkv.bench.internal.turns.TurnClock;
import org.shieldkv.bench.internal.turns.Turns;
import org.shieldkv.server.internal.store.backend.Backend;

/** Times one part of a trial, after any warm-ups. */
final class TrialMeter {
  /** One operation. Indexes count from 0, and none is skipped or repeated. */
  interface Operation {
    void run(long index) throws RocksDBException, IOException;
  }

  static final long NO_COUNT = Long.MAX_VALUE / 2;
  static final double NO_DEADLINE = 1e9;

  private static final int SIGNIFICANT_DIGITS = 3;

  /** An operation on HDFS takes ten times as long, or more. */
  private static final int REMOTE_WARM_UP_DIVISOR = 5;

  private static final int SERVER_WARM_UP_THREADS = 16;
  private static final int SERVER_WARM_UP_FACTOR = 8;

  private final DatabaseOpener opener;

  private final boolean remote;
  private final boolean callsServer;
  private final boolean inTurns;
  private final TurnClock clock;

  TrialMeter(DatabaseOpener opener, Trial trial) throws IOException {
    this.opener = opener;
    this.remote = trial.variant().storage() != StorageKind.LOCAL;
    this.callsServer = trial.contender().isServer();
    this.inTurns = Files.exists(trial.clockFile());
    this.clock = inTurns ? TurnClock.in(trial.clockFile()) : TurnClock.running();
  }

  /** Goes through the code of {@link #repeat}, so that the JIT compiles that too. */
  void warmUp(long count, Operation operation) throws RocksDBException, IOException {
    if (callsServer) {
      // The JIT needs some 400,000 calls for gRPC's code. One thread would take minutes over those.
      runThreads(SERVER_WARM_UP_THREADS, count * SERVER_WARM_UP_FACTOR, NO_DEADLINE, operation);
    } else {
      runThreads(1, remote ? count / REMOTE_WARM_UP_DIVISOR : count, NO_DEADLINE, operation);
    }
  }

  /** Repeats {@code operation} until it has run {@code count} times or {@code seconds} are over. */
  Measurement repeat(int threads, long count, double seconds, Operation operation)
      throws RocksDBException, IOException {
    Window window = new Window();
    Histogram all = runThreads(threads, count, seconds, operation);
    return window.close(all.getTotalCount(), all.getValueAtPercentile(99));
  }

  private Histogram runThreads(int threads, long count, double seconds, Operation operation)
      throws RocksDBException, IOException {
    Histogram all = new Histogram(SIGNIFICANT_DIGITS);
    Loop loop = new Loop(operation, count, clock.nanoTime() + (long) (seconds * 1e9));
    List<CompletableFuture<Histogram>> running = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      running.add(CompletableFuture.supplyAsync(loop::run, task -> new Thread(task).start()));
    }
    // Every thread must have ended before a failure lets the caller close the database.
    CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new)).join();
    loop.throwIfFailed();
    running.forEach(thread -> all.add(thread.join()));
    return all;
  }

  /** Runs {@code pause} after each operation, and keeps it out of the latencies. */
  Measurement paced(long count, Operation operation, Operation pause)
      throws RocksDBException, IOException {
    Histogram latencies = new Histogram(SIGNIFICANT_DIGITS);
    Window window = new Window();
    for (long index = 0; index < count; index++) {
      long start = clock.nanoTime();
      operation.run(index);
      latencies.recordValue(clock.nanoTime() - start);
      pause.run(index);
    }
    return window.close(count, latencies.getValueAtPercentile(99));
  }

  /** Times work that is done as a whole, and counts as so many operations. */
  Measurement once(long operations, Operation work) throws RocksDBException, IOException {
    Window window = new Window();
    work.run(0);
    return window.close(operations, 0);
  }

  /** The state that the threads of one {@link #repeat} share. */
  private final class Loop {
    private final Operation operation;
    private final long count;
    private final long deadline;
    private final AtomicLong next = new AtomicLong();
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

    Loop(Operation operation, long count, long deadline) {
      this.operation = operation;
      this.count = count;
      this.deadline = deadline;
    }

    /** Reads the clock once for each operation: a second reading would flatter the slower side. */
    Histogram run() {
      Histogram latencies = new Histogram(SIGNIFICANT_DIGITS);
      try {
        long now = clock.nanoTime();
        do {
          long index = next.getAndIncrement();
          if (index >= count) {
            break;
          }
          long start = now;
          operation.run(index);
          now = clock.nanoTime();
          latencies.recordValue(Math.max(0, now - start));
        } while (now - deadline < 0);
      } catch (RocksDBException | IOException e) {
        failure.compareAndSet(null, e);
        next.set(count);
      }
      return latencies;
    }

    void throwIfFailed() throws RocksDBException, IOException {
      if (failure.get() instanceof RocksDBException e) {
        throw e;
      }
      if (failure.get() instanceof IOException e) {
        throw e;
      }
    }
  }

  /** The counters at the start of a timed part. */
  private final class Window {
    private final ProcessCounters before;
    private final Backend.Traffic trafficBefore;
    private final long start;

    Window() throws IOException {
      if (inTurns) {
        Turns.begin(clock);
      }
      before = ProcessCounters.now();
      trafficBefore = opener.traffic();
      start = clock.nanoTime();
    }

    Measurement close(long operations, long p99Nanos) throws IOException {
      long nanos = clock.nanoTime() - start;
      ProcessCounters after = ProcessCounters.now();
      Backend.Traffic traffic = opener.traffic();
      Measurement result =
          new Measurement(
              operations,
              nanos / 1e9,
              p99Nanos,
              (after.cpuNanos() - before.cpuNanos()) / 1e9,
              after.peakBytes(),
              after.residentBytes() - before.residentBytes(),
              Math.max(0, after.deviceBytes() - before.deviceBytes()),
              0,
              traffic.encrypted() - trafficBefore.encrypted(),
              traffic.decrypted() - trafficBefore.decrypted());
      if (inTurns) {
        Turns.end();
      }
      return result;
    }
  }
}
