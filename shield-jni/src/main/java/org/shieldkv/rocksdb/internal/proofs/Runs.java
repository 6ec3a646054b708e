package org.shieldkv.rocksdb.internal.proofs;

import java.security.PrivateKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.shieldkv.internal.proofs.DigestStatement;
import org.shieldkv.internal.proofs.Hasher;
import org.shieldkv.internal.proofs.SignedDigest;

/**
 * Flushes recent versions into runs, and merges runs. Small merges are part of a flush, and large
 * ones run beside it. Only one thread may flush at a time; all else is thread-safe.
 */
final class Runs {
  /** At rest. Each adds about 800 bytes to a point proof, and fewer would cost more merging. */
  private static final int TARGET_RUNS = 4;

  /** Flushes, and so writes, wait for a large merge when there are this many. */
  private static final int MAX_RUNS = 24;

  /** The runs that may lie before a large merge while it goes on. */
  private static final int RUNS_BEFORE_MERGE = 2;

  /** {@code inputs} are neighbours. A flush has the time of its versions, and another merge 0. */
  private record Job(long number, List<Run> inputs, boolean oldest, long time, long horizon) {}

  private final VersionedDatabase database;
  private final DigestHistory history;
  private final ProofsConfig config;
  private final BackgroundWork background;

  /** The inputs of the flush and of the large merge that are under way. */
  private List<Run> flushing = List.of();

  private List<Run> merging = List.of();
  private volatile boolean stopping;

  Runs(VersionedDatabase database, String name, ProofsConfig config, BackgroundWork background) {
    this.database = database;
    this.history = new DigestHistory(database, name, config.keptDigests());
    this.config = config;
    this.background = background;
  }

  /** The runs hold every version up to then. */
  synchronized long time() {
    return history.catalog().time();
  }

  /** {@code recent} has every version after {@link #time()} and up to {@code time}. */
  void flush(VersionBuffer recent, long time) {
    Job job = planFlush(recent.size(), time);
    Optional<Run> run = merge(job, List.of(recent.sorted()), () -> false);
    synchronized (this) {
      install(job, run);
      flushing = List.of();
      history.forgetValues(false);
      mergeIfOver(TARGET_RUNS);
    }
  }

  synchronized SignedDigest publish(PrivateKey key) {
    return history.publish(key);
  }

  /** The newest digest, if its signature is stored, and this writer has not been fenced. */
  synchronized Optional<DigestStatement> confirmNewest() {
    history.replace(history.catalog());
    database.sync();
    return history.newest().map(PublishedDigest::statement);
  }

  synchronized void awaitMerges() {
    background.await(this, () -> merging.isEmpty());
  }

  /** Leaves one run, without what is past the retention. No flush may be under way. */
  synchronized void mergeAll() {
    awaitMerges();
    start(history.catalog().runs());
    awaitMerges();
    history.forgetValues(true);
  }

  /** Gives up a large merge, and starts no other. */
  void stopMerging() {
    stopping = true;
  }

  private synchronized Job planFlush(int versions, long time) {
    background.await(this, () -> history.catalog().runs().size() < MAX_RUNS || merging.isEmpty());
    Catalog catalog = history.catalog();
    List<Run> free = catalog.runs().stream().takeWhile(run -> !merging.contains(run)).toList();
    long[] sizes = LongStream.concat(LongStream.of(versions), sizesOf(free)).toArray();
    int allowed = merging.isEmpty() ? TARGET_RUNS : RUNS_BEFORE_MERGE;
    List<Run> inputs = free.subList(0, versions == 0 ? 0 : MergePolicy.take(sizes, allowed) - 1);
    boolean small = sizesOf(inputs).sum() <= config.smallMergeVersions();
    // Processes that are too short-lived for a large merge must not pile runs up.
    flushing = small || catalog.runs().size() >= MAX_RUNS ? inputs : List.of();
    return job(flushing, time, Math.max(catalog.horizon(), time - config.retention().toNanos()));
  }

  private void mergeIfOver(int allowed) {
    List<Run> runs = history.catalog().runs();
    List<Run> free = runs.subList(flushing.size(), runs.size());
    int take = MergePolicy.take(sizesOf(free).toArray(), allowed);
    if (merging.isEmpty() && take > 1) {
      start(free.subList(0, take));
    }
  }

  private void start(List<Run> inputs) {
    if (inputs.isEmpty() || stopping) {
      return;
    }
    Job job = job(inputs, 0, history.catalog().horizon());
    merging = inputs;
    background.start(
        () -> {
          try {
            Optional<Run> run = merge(job, List.of(), () -> stopping);
            synchronized (this) {
              install(job, run);
              merging = List.of();
              mergeIfOver(TARGET_RUNS);
              notifyAll();
            }
          } catch (CancellationException e) {
            synchronized (this) {
              merging = List.of();
              notifyAll();
            }
          }
        });
  }

  private Job job(List<Run> inputs, long time, long horizon) {
    List<Run> runs = history.catalog().runs();
    boolean oldest = runs.isEmpty() || inputs.contains(runs.get(runs.size() - 1));
    return new Job(history.newRunNumber(), inputs, oldest, time, horizon);
  }

  private Optional<Run> merge(Job job, List<Merge.Source> newer, BooleanSupplier cancelled) {
    Hasher hasher = new Hasher();
    List<Merge.Source> sources = new ArrayList<>(newer);
    job.inputs().forEach(input -> sources.add(new RunReader(database, input, hasher)));
    PageWriter pages = new PageWriter(database, job.number());
    MerkleTreeBuilder tree = new MerkleTreeBuilder(job.number(), hasher, pages);
    Merge merge = new Merge(sources, job.horizon(), job.oldest());
    for (Leaf leaf = merge.next(); leaf != null; leaf = merge.next()) {
      if (cancelled.getAsBoolean()) {
        throw new CancellationException();
      }
      tree.add(leaf);
    }
    Optional<Run> run = tree.finish();
    pages.flush();
    return run;
  }

  private void install(Job job, Optional<Run> output) {
    List<Run> runs = new ArrayList<>(history.catalog().runs());
    int place = job.inputs().isEmpty() ? 0 : runs.indexOf(job.inputs().get(0));
    runs.subList(place, place + job.inputs().size()).clear();
    output.ifPresent(run -> runs.add(place, run));
    history.replace(history.catalog().with(runs, job.time(), job.horizon()));
  }

  private static LongStream sizesOf(List<Run> runs) {
    return runs.stream().mapToLong(Run::versions);
  }
}
