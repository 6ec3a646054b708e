package org.shieldkv.rocksdb.internal.offload;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.offload.Workers;
import org.shieldkv.internal.offload.WorkersConfig;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.NativeJobs;
import org.shieldkv.rocksdb.internal.folder.JobManifest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What {@code jni/java_offloading.cc} calls for each compaction of the databases that were opened
 * with one options object. Thread-safe.
 */
public final class Offloader {
  private static final Logger LOG = LoggerFactory.getLogger(Offloader.class);
  private static final int ATTEMPTS = 3;

  /** Lets a service that has the same timeout notice first. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private static final Duration CLOSING_WINDOW = Duration.ofSeconds(10);

  private record Closing(long atNanos, long openings) {}

  /** A {@code CompactionService}. */
  public interface Service {
    Optional<byte[]> run(Job job) throws Exception;
  }

  private final Supplier<NativeJobs> engine;
  private final Offloading shared;
  private final Service service;
  private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
  private final Set<FutureTask<?>> running = ConcurrentHashMap.newKeySet();
  private final AtomicLong cancellations = new AtomicLong();
  private volatile @Nullable Closing closing;

  /** The database of each job whose tables RocksDB is moving out of their folder. */
  private final Map<String, byte[]> installing = new ConcurrentHashMap<>();

  public Offloader(Supplier<NativeJobs> engine, Offloading shared, Service service) {
    this.engine = engine;
    this.shared = shared;
    this.service = service;
  }

  /** Returns the job's id and then its result, or null to have the compaction run locally. */
  byte @Nullable [] run(byte[] database, byte[] request) {
    long epoch = cancellations.get();
    Optional<byte[]> outcome = Optional.empty();
    try (NativeJobs jobs = engine.get()) {
      outcome =
          describe(jobs, database, CompactionRequest.parse(request))
              .flatMap(work -> offload(jobs, database, work, epoch));
    } catch (ShieldException | IllegalArgumentException e) {
      if (e instanceof ShieldException refusal && refusal.reason() == Reason.PLAINTEXT) {
        shared.logObstacle("tables that are not encrypted yet");
      } else {
        LOG.warn("A compaction of {} stays local: {}", nameOf(database), e.getMessage());
      }
    }
    if (outcome.isEmpty()) {
      shared.keptLocal.incrementAndGet();
    }
    return outcome.orElse(null);
  }

  /** A database is closing. The jobs of any others here run locally instead. */
  void cancel() {
    closing = new Closing(System.nanoTime(), shared.databases().openings());
    cancellations.incrementAndGet();
    running.forEach(task -> task.cancel(true));
  }

  void finish(byte[] job, boolean installed) {
    (installed ? shared.offloaded : shared.keptLocal).incrementAndGet();
    String id = new String(job, US_ASCII);
    byte[] database = installing.remove(id);
    if (database != null) {
      try (NativeJobs jobs = engine.get()) {
        removeFolder(jobs, database, id);
      }
    }
  }

  private Optional<Job.Work> describe(NativeJobs jobs, byte[] database, CompactionRequest request) {
    Optional<String> saved = shared.databases().optionsFor(database, request);
    if (saved.isEmpty()) {
      return keepLocal("options that are not saved, or have just changed");
    }
    JobOptions options = JobOptions.of(saved.get(), request.family());
    Optional<String> obstacle = options.obstacle(request);
    if (obstacle.isPresent()) {
      return keepLocal(obstacle.get());
    }
    Optional<JobManifest> manifest = shared.databases().manifestFor(database, request);
    if (manifest.isEmpty()) {
      return keepLocal("blob files or db_paths");
    }
    if (request.inputs().size() > Workers.MAX_INPUTS) {
      return keepLocal("their number of tables");
    }
    Map<Long, Long> bytes = manifest.get().bytesByNumber();
    Map<Long, Job.Input> inputs = new TreeMap<>();
    for (long number : request.inputs()) {
      byte[] path = join(database, "/" + CompactionRequest.tableName(number));
      String location = jobs.locate(path);
      inputs.put(
          number,
          new Job.Input(location, jobs.keyIdOf(path, location, bytes.getOrDefault(number, 0L))));
    }
    ShieldSettings settings = shared.settings;
    return Optional.of(
        new Job.Work(
            settings.store(), settings.cipher(), request, options, manifest.get(), inputs));
  }

  private Optional<byte[]> offload(NativeJobs jobs, byte[] database, Job.Work work, long epoch) {
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
      String id = HexFormat.of().formatHex(Entropy.bytes(16));
      // A fresh folder, since a worker that was given up on may still be writing.
      Job job = new Job(id, jobs.createFolder(database, id), work);
      try {
        if (job.toBytes().length > Workers.MAX_BYTES) {
          return keepLocal("the size of their manifest");
        }
        return await(job, epoch).map(result -> accept(jobs, database, job, result));
      } catch (ShieldException e) {
        shared.failedAttempts.incrementAndGet();
        LOG.warn("An offloaded compaction of {} failed: {}", nameOf(database), e.getMessage());
      } finally {
        if (!installing.containsKey(id)) {
          job.cancel();
          removeFolder(jobs, database, id);
        }
      }
    }
    return Optional.empty();
  }

  private Optional<byte[]> await(Job job, long epoch) {
    FutureTask<Optional<byte[]>> task = new FutureTask<>(() -> service.run(job).map(byte[]::clone));
    running.add(task);
    try {
      if (cancellations.get() != epoch || mayBeClosing()) {
        return Optional.empty();
      }
      Thread thread = new Thread(task, "shield-offload");
      thread.setDaemon(true);
      thread.setContextClassLoader(classLoader);
      thread.start();
      return task.get(
          WorkersConfig.of(shared.settings).timeout().plus(GRACE).toMillis(), MILLISECONDS);
    } catch (CancellationException e) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    } catch (TimeoutException e) {
      throw new ShieldException(
          Reason.UNAVAILABLE, "no result came within shield.compaction.timeout", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof ShieldException cause
          ? cause
          : new ShieldException(Reason.UNAVAILABLE, Printable.of(String.valueOf(e.getCause())), e);
    } finally {
      running.remove(task);
      task.cancel(true);
    }
  }

  private byte[] accept(NativeJobs jobs, byte[] database, Job job, byte[] bytes) {
    CompactionResult result = CompactionResult.open(job.id(), bytes);
    for (Map.Entry<String, Long> table : result.tableBytes().entrySet()) {
      String location = job.outputLocation() + "/" + table.getKey();
      jobs.keyIdOf(new byte[0], location, table.getValue());
      jobs.openTable(location);
    }
    byte[] forRocksDb = result.withOutputPath(join(database, "/OFFLOAD/" + job.id()));
    installing.put(job.id(), database);
    return new Encoder().raw(job.id().getBytes(US_ASCII)).raw(forRocksDb).toBytes();
  }

  /** RocksDB cancels once, and may then still offer a compaction that it had already picked. */
  private boolean mayBeClosing() {
    Closing last = closing;
    return last != null
        && last.openings() == shared.databases().openings()
        && System.nanoTime() - last.atNanos() < CLOSING_WINDOW.toNanos();
  }

  private <T> Optional<T> keepLocal(String obstacle) {
    shared.logObstacle(obstacle);
    return Optional.empty();
  }

  private static void removeFolder(NativeJobs jobs, byte[] database, String id) {
    try {
      jobs.removeFolder(database, id);
    } catch (ShieldException e) {
      LOG.warn("A compaction's folder stays until the database is next opened: {}", e.getMessage());
    }
  }

  private static byte[] join(byte[] database, String rest) {
    return new Encoder().raw(database).raw(rest.getBytes(US_ASCII)).toBytes();
  }

  private static String nameOf(byte[] database) {
    return Printable.of(new String(database, UTF_8));
  }
}
