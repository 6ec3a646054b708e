package org.shieldkv.rocksdb.internal.proofs;

import java.security.PrivateKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.proofs.DigestStatement;
import org.shieldkv.internal.proofs.Hasher;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.internal.proofs.RecordVersions;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.rocksdb.internal.DatabaseConfig;
import org.shieldkv.rocksdb.internal.Edit;
import org.slf4j.LoggerFactory;

/** The one writer of a verifiable store. Thread-safe. */
public final class VerifiableWriter implements AutoCloseable {
  private static final int MAX_BATCH_EDITS = 100_000;

  private final VersionedDatabase database;
  private final BinaryOperator<byte[]> plaintext;
  private final ProofsConfig config;
  private final BackgroundWork background = new BackgroundWork();
  private final Runs runs;

  /** Held through a flush and the digest after it. Taken before {@link #writing}. */
  private final Object flushing = new Object();

  /** The time of the last write that this writer's newest digest covers, if it has made one. */
  private long publishedWrite = -1;

  /** Puts writes in one order, for RocksDB and for the runs, and guards the fields below. */
  private final Object writing = new Object();

  private final Hasher hasher = new Hasher();
  private VersionBuffer recent = new VersionBuffer();
  private long lastTime;
  private long lastWrite;
  private int syncing;
  private volatile long settled;

  /**
   * Takes up the writes that no run holds.
   *
   * @param plaintext gives, for a key and what is stored under it, the value that proofs show
   */
  public VerifiableWriter(
      VersionedDatabase database,
      String name,
      BinaryOperator<byte[]> plaintext,
      ProofsConfig config) {
    this.database = database;
    this.plaintext = plaintext;
    this.config = config;
    runs = new Runs(database, name, config, background);
    lastTime = runs.time();
    database.versionsAfter(
        lastTime,
        (edit, time) -> {
          recent.add(new Leaf(edit.key(), versionOf(edit, time)));
          lastTime = Math.max(lastTime, time);
        });
    settled = lastTime;
    flushIfFull();
  }

  /** What digests call a database. The slash tells its name from that of its store. */
  public static String nameOf(ShieldSettings settings, String database) {
    String name = CanonicalNames.anchor(database);
    require(name.indexOf('/') < 0, "The name of a verifiable store has no slash");
    return settings.store() + "/" + name;
  }

  public static void requireAnchored(ShieldSettings settings) {
    if (!AnchorConfig.of(settings).isStrict()) {
      throw new ShieldException(
          Reason.SETTINGS,
          "A writer that was rolled back would sign a second history; set shield.anchor, in the strict mode, or shield.trusted.dir");
    }
    if (DatabaseConfig.of(settings).salvage()) {
      throw new ShieldException(
          Reason.SETTINGS,
          "A writer that gave up a damaged log would sign a second history; remove shield.salvage");
    }
  }

  /** The time to read at, so that no write is seen whose sync may yet fail. */
  public long settled() {
    return settled;
  }

  /** Makes all edits or none, and returns their time. The last edit of a key counts. */
  public long write(List<Edit> batch, boolean synced) {
    List<Edit> edits = batch.size() > 1 ? distinct(batch) : batch;
    long time;
    synchronized (writing) {
      time = append(edits);
      if (synced) {
        syncing++;
      } else if (syncing == 0) {
        settled = time;
        return time;
      }
    }
    // An unsynced write cannot be seen before the synced one ahead of it, so it shares that sync.
    sync();
    synchronized (writing) {
      syncing -= synced ? 1 : 0;
      settled = syncing == 0 ? lastTime : Math.max(settled, time);
    }
    return time;
  }

  /** The caller holds {@link #writing}. */
  private long append(List<Edit> edits) {
    background.await(writing, () -> !isFull());
    long time = tick();
    List<Leaf> leaves = new ArrayList<>(edits.size());
    for (Edit edit : edits) {
      leaves.add(new Leaf(edit.key(), versionOf(edit, time)));
    }
    try {
      database.write(time, edits);
      leaves.forEach(recent::add);
      lastWrite = time;
      flushIfFull();
    } catch (RuntimeException | Error e) {
      // It may be in the log, where only the next open will find it.
      background.fail(e);
      throw e;
    }
    return time;
  }

  public void sync() {
    stopOnFailure(
        () -> {
          database.sync();
          return true;
        });
  }

  /** Signs a new digest, which covers all writes so far. */
  public SignedDigest publish(PrivateKey key) {
    SignedDigest.check(key, new byte[0]);
    synchronized (flushing) {
      return stopOnFailure(
          () -> {
            long covered = flush();
            SignedDigest digest = runs.publish(key);
            publishedWrite = covered;
            return digest;
          });
    }
  }

  /** Signs a digest of all writes so far with {@code nonce}. It is new only if it must be. */
  public SignedDigest current(PrivateKey key, byte[] nonce) {
    SignedDigest.check(key, nonce);
    long wanted;
    synchronized (writing) {
      wanted = lastWrite;
    }
    DigestStatement statement;
    synchronized (flushing) {
      Optional<DigestStatement> newest =
          publishedWrite >= wanted ? stopOnFailure(runs::confirmNewest) : Optional.empty();
      statement = newest.orElseGet(() -> publish(key).statement());
    }
    return SignedDigest.sign(statement, nonce, key);
  }

  public void awaitMerges() {
    runs.awaitMerges();
  }

  public void compact() {
    synchronized (flushing) {
      stopOnFailure(
          () -> {
            flush();
            runs.mergeAll();
            return true;
          });
    }
    database.compact();
  }

  /** It leaves the database open. */
  @Override
  public void close() {
    runs.stopMerging();
    synchronized (flushing) {
      try {
        // The next open then has nothing to search for.
        if (!background.hasFailed() && hasRecent()) {
          flush();
        }
      } catch (ShieldException e) {
        LoggerFactory.getLogger(VerifiableWriter.class)
            .warn("The next open will take up the recent writes: {}", e.getMessage());
      } finally {
        background.close();
      }
    }
  }

  /** Returns the time of the last write. The caller holds {@link #flushing}. */
  private long flush() {
    VersionBuffer frozen;
    long time;
    long covered;
    synchronized (writing) {
      frozen = recent;
      recent = new VersionBuffer();
      time = tick();
      covered = lastWrite;
      settled = syncing == 0 ? time : settled;
      writing.notifyAll();
    }
    runs.flush(frozen, time);
    return covered;
  }

  private void flushIfFull() {
    if (isFull()) {
      background.start(
          () -> {
            synchronized (flushing) {
              // A digest may have come first.
              if (isFull()) {
                stopOnFailure(this::flush);
              }
            }
          });
    }
  }

  private boolean isFull() {
    synchronized (writing) {
      return recent.heapBytes() >= config.recentBytes();
    }
  }

  private boolean hasRecent() {
    synchronized (writing) {
      return recent.size() > 0;
    }
  }

  private <T> T stopOnFailure(Supplier<T> step) {
    background.requireWorking();
    try {
      return step.get();
    } catch (RuntimeException | Error e) {
      background.fail(e);
      throw e;
    }
  }

  /** It never repeats or goes back, whatever the clock does. */
  private long tick() {
    lastTime = Math.max(Math.addExact(lastTime, 1), ProofFormat.nanosOf(config.clock().instant()));
    return lastTime;
  }

  private byte[] versionOf(Edit edit, long time) {
    require(
        edit.key().length > 0 && edit.key().length <= ProofFormat.MAX_KEY_BYTES,
        "A key has 1 to 4,096 bytes");
    byte[] stored = edit.value();
    if (stored == null) {
      return RecordVersions.one(time, RecordVersions.DELETED, null);
    }
    byte[] value = plaintext.apply(edit.key(), stored);
    require(value.length <= ProofFormat.MAX_VALUE_BYTES, "A value has at most 8 MiB");
    return RecordVersions.one(time, RecordVersions.PUT, hasher.value(value));
  }

  private static List<Edit> distinct(List<Edit> batch) {
    require(batch.size() <= MAX_BATCH_EDITS, "A batch has at most 100,000 parts");
    Map<byte[], Edit> byKey = new TreeMap<>(Arrays::compareUnsigned);
    batch.forEach(edit -> byKey.put(edit.key(), edit));
    return List.copyOf(byKey.values());
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new ShieldException(Reason.ARGUMENT, message);
    }
  }
}
