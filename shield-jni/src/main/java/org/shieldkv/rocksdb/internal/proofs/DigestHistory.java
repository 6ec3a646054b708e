package org.shieldkv.rocksdb.internal.proofs;

import java.security.PrivateKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.shieldkv.internal.proofs.DigestStatement;
import org.shieldkv.internal.proofs.KeyRange;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.rocksdb.internal.Edit;

/**
 * The stored catalog and the kept digests, and so which runs and values must stay. A run is listed
 * after its pages, and deleted in the write that lists it no more. Its owner locks it.
 */
final class DigestHistory {
  /** Many deleted ranges slow RocksDB's reads, so small runs go page by page. */
  private static final long MAX_LEAVES_BY_PAGE = 1 << 14;

  /** Each move of RocksDB's own horizon syncs the log and the manifest. */
  private static final long FORGETTING_NANOS = Duration.ofMinutes(1).toNanos();

  /** However short the retention, there is time to hand a digest on and to use it. */
  private static final long MIN_DIGEST_NANOS = Duration.ofDays(1).toNanos();

  private final VersionedDatabase database;
  private final int keptDigests;
  private final Deque<PublishedDigest> kept = new ArrayDeque<>();

  /** By a run's number: the catalog, and the digests, that list it. */
  private final Map<Long, Integer> holders = new HashMap<>();

  private Catalog catalog;
  private long nextRun;
  private long forgotten;

  /** Deletes the pages of the merges that never ended. */
  DigestHistory(VersionedDatabase database, String name, int keptDigests) {
    this.database = database;
    this.keptDigests = keptDigests;
    catalog = Catalog.load(database, name);
    database.scanNotes(PageLayout.DIGESTS, (key, note) -> kept.add(PublishedDigest.read(note)));
    hold(catalog.runs());
    kept.forEach(published -> hold(published.runs()));

    List<KeyRange> gaps = new ArrayList<>();
    for (long number : new TreeSet<>(holders.keySet())) {
      gaps.add(PageLayout.pagesOf(nextRun, number));
      nextRun = number + 1;
    }
    gaps.add(PageLayout.pagesOf(nextRun, Long.MAX_VALUE));
    gaps.removeIf(this::isEmpty);
    database.writeNotes(List.of(catalog.toEdit()), gaps);
    // A follower may have cached pages of runs that a power cut has since undone.
    nextRun = Math.max(nextRun, ProofFormat.nanosOf(Instant.now()));
  }

  Catalog catalog() {
    return catalog;
  }

  Optional<PublishedDigest> newest() {
    return Optional.ofNullable(kept.peekLast())
        .filter(last -> last.statement().sequence() == catalog.sequence());
  }

  long newRunNumber() {
    return nextRun++;
  }

  void replace(Catalog next) {
    List<Run> before = catalog.runs();
    hold(next.runs());
    catalog = next;
    commit(List.of(next.toEdit()), before);
  }

  /** Signs the runs as they are. */
  SignedDigest publish(PrivateKey key) {
    DigestStatement statement = catalog.nextStatement();
    // No signature exists until the anchor has its number, so no crash leads to a second with it.
    replace(catalog.after(statement));
    database.sync();

    PublishedDigest published =
        new PublishedDigest(SignedDigest.sign(statement, new byte[0], key), catalog.runs());
    hold(published.runs());
    kept.add(published);
    database.writeNotes(List.of(published.toEdit()));
    retireWhile(oldest -> kept.size() > keptDigests);
    database.sync();
    return published.digest();
  }

  /** Lets RocksDB drop the values that no kept or future digest needs. */
  void forgetValues(boolean atOnce) {
    // A writer that has stopped publishing must not keep all history for its last digests.
    long expiry = Math.min(catalog.horizon(), catalog.time() - MIN_DIGEST_NANOS);
    retireWhile(oldest -> oldest.time() < expiry);
    long horizon = kept.isEmpty() ? catalog.horizon() : kept.element().statement().horizon();
    if (horizon - forgotten > (atOnce ? 0 : FORGETTING_NANOS)) {
      // This goes to the manifest, and must not outlive the notes that allow it.
      database.sync();
      database.forgetBefore(horizon);
      forgotten = horizon;
    }
  }

  private void retireWhile(Predicate<DigestStatement> isDue) {
    while (!kept.isEmpty() && isDue.test(kept.element().statement())) {
      PublishedDigest retired = kept.remove();
      commit(
          List.of(new Edit(PageLayout.digest(retired.statement().sequence()), null)),
          retired.runs());
    }
  }

  private boolean isEmpty(KeyRange range) {
    List<byte[]> keys = new ArrayList<>();
    database.scanNotes(range, (key, page) -> !keys.add(key));
    return keys.isEmpty();
  }

  private void hold(List<Run> runs) {
    runs.forEach(run -> holders.merge(run.number(), 1, Integer::sum));
  }

  private void commit(List<Edit> changes, List<Run> released) {
    List<Edit> edits = new ArrayList<>(changes);
    List<KeyRange> ranges = new ArrayList<>();
    for (Run run : released) {
      if (holders.merge(run.number(), -1, Integer::sum) > 0) {
        continue;
      }
      holders.remove(run.number());
      if (run.leaves() > MAX_LEAVES_BY_PAGE) {
        ranges.add(PageLayout.pagesOf(run.number(), run.number() + 1));
        continue;
      }
      for (int level = PageLayout.topLevel(run.leaves()); level >= 0; level--) {
        for (long page = 0; page < PageLayout.pagesAt(level, run.leaves()); page++) {
          edits.add(new Edit(PageLayout.page(run.number(), level, page), null));
        }
      }
    }
    database.writeNotes(edits, ranges);
  }
}
