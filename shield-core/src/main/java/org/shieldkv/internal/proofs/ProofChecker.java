package org.shieldkv.internal.proofs;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.crypto.Sha256;

/**
 * Checks one proof against a statement. The query and the keys read so far decide what must come
 * next, so a proof has no say in which runs, leaves or versions it shows.
 */
public final class ProofChecker {
  /** The version of a key that was in force, with a null value for a deletion. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Found(long time, byte @Nullable [] value) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Shown(long leaves, byte[] root, byte[] bounds) {}

  private final Hasher hasher = new Hasher();
  private final NavigableMap<byte[], Found> found = new TreeMap<>(Arrays::compareUnsigned);
  private final Decoder in;
  private final long time;
  private int leavesRead;

  private ProofChecker(byte[] proof, long time) {
    this.in = new Decoder("The proof", proof);
    this.time = time;
    in.require(proof.length <= ProofFormat.MAX_PROOF_BYTES, "is over the limit of 16 MiB");
  }

  /** Returns every key of the range that has a version at {@code time}, up to the limit's last. */
  public static NavigableMap<byte[], Found> check(
      DigestStatement statement, KeyRange range, long time, int limit, byte[] proof) {
    ProofChecker checker = new ProofChecker(proof, time);
    checker.read(statement, range, limit);
    return checker.found;
  }

  private void read(DigestStatement statement, KeyRange asked, int limit) {
    in.start(ProofFormat.MAGIC, ProofFormat.VERSION);
    in.require(
        in.varint(Long.MAX_VALUE) == statement.sequence(),
        "is for another digest; check it against the one that it was made for");
    byte[] cut = in.key();
    in.require(cut.length == 0 || asked.contains(cut), "is for another query");
    KeyRange range = cut.length == 0 ? asked : asked.through(cut);

    Deque<Shown> oldestFirst = new ArrayDeque<>();
    for (int left = in.count(ProofFormat.MAX_RUNS); left > 0; left--) {
      in.require(!isSettled(range), "goes on after its answer");
      oldestFirst.push(readRun(range));
    }
    byte[] hash = isSettled(range) ? in.hash() : Hasher.noRuns();
    in.end();
    for (Shown run : oldestFirst) {
      hash = hasher.run(run.leaves(), run.root(), run.bounds(), hash);
    }
    in.require(
        Arrays.equals(hash, statement.runs()),
        "does not match the digest; it is false, or for another query");

    long records = found.values().stream().filter(each -> each.value() != null).count();
    Found last = found.get(cut);
    in.require(
        cut.length == 0
            ? records <= limit
            : records == limit && last != null && last.value() != null,
        "does not end at the query's limit");
  }

  /** Older runs cannot change the answer for one key that a newer run has. */
  private boolean isSettled(KeyRange range) {
    return range.isOneKey() && !found.isEmpty();
  }

  private Shown readRun(KeyRange range) {
    int form = in.count(ProofFormat.WINDOW);
    long leaves = in.varint(ProofFormat.MAX_RUN_LEAVES);
    if (form == ProofFormat.OUTSIDE) {
      byte[] first = in.key();
      byte[] last = in.key();
      in.require(range.misses(first, last), "passes over a run that may hold the answer");
      return new Shown(leaves, in.hash(), hasher.bounds(first, last));
    }
    byte[] bounds = in.hash();
    long start = in.varint(leaves - 1);
    return new Shown(leaves, rootOver(readWindow(range, start, leaves), start, leaves), bounds);
  }

  /**
   * Reads the leaves from the last that is not after the range's start, and returns their hashes.
   */
  private byte[] readWindow(KeyRange range, long start, long leaves) {
    Encoder hashes = new Encoder();
    byte[] before = null;
    for (long index = start; index < leaves && (before == null || !range.endsBy(before)); index++) {
      in.require(++leavesRead <= ProofFormat.MAX_LEAVES, "shows too many keys");
      byte[] key = in.key();
      boolean afterStart = Arrays.compareUnsigned(key, range.from()) > 0;
      in.require(
          before == null
              ? index == 0 || !afterStart
              : afterStart && Arrays.compareUnsigned(before, key) < 0,
          "leaves out keys, or is for another query");
      boolean wanted = range.contains(key) && !found.containsKey(key);
      hashes.raw(hasher.leaf(key, wanted ? readVersions(key) : in.hash()));
      before = key;
    }
    return hashes.toBytes();
  }

  /** Returns the hash of their chain. */
  private byte[] readVersions(byte[] key) {
    byte[] later = in.raw(in.count(ProofFormat.MAX_VERSIONS) * RecordVersions.BYTES);
    in.require(
        RecordVersions.laterThan(later, time) == RecordVersions.count(later),
        "passes over the version that was in force");
    int kind = in.count(RecordVersions.DELETED);
    if (kind == 0) {
      in.require(later.length > 0, "shows a key without versions");
      return hasher.chain(later, 0, null);
    }
    long written = in.u64();
    in.require(written <= time, "answers with a version from after the query's time");
    byte[] value = kind == RecordVersions.PUT ? in.sized(ProofFormat.MAX_VALUE_BYTES) : null;
    byte[] older = in.count(1) == 1 ? in.hash() : null;
    found.put(key, new Found(written, value));
    byte[] version = RecordVersions.one(written, kind, value == null ? null : hasher.value(value));
    return hasher.chain(later, 0, hasher.chain(version, 0, older));
  }

  private byte[] rootOver(byte[] hashes, long start, long leaves) {
    byte[] row = hashes;
    for (long first = start, width = leaves; width > 1; first /= 2, width = (width + 1) / 2) {
      long end = first + row.length / Sha256.BYTES;
      Encoder pairs = new Encoder(row.length + 2 * Sha256.BYTES);
      if (first % 2 == 1) {
        pairs.raw(in.hash());
      }
      pairs.raw(row);
      if (end % 2 == 1 && end < width) {
        pairs.raw(in.hash());
      }
      row = hasher.parents(pairs.toBytes());
    }
    return row;
  }
}
