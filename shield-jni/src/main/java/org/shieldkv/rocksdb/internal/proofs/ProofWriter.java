package org.shieldkv.rocksdb.internal.proofs;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.internal.proofs.Hasher;
import org.shieldkv.internal.proofs.KeyRange;
import org.shieldkv.internal.proofs.ProofChecker;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.internal.proofs.RecordVersions;

/** Writes one proof, as {@link ProofChecker} reads it. */
final class ProofWriter {
  private final Hasher hasher = new Hasher();
  private final Encoder body = new Encoder(4096);
  private final Set<byte[]> answered = new TreeSet<>(Arrays::compareUnsigned);
  private final PageCache pages;
  private final KeyRange range;
  private final long time;
  private final Function<byte[], byte @Nullable []> values;
  private int leavesShown;

  /** {@code values} gives a key's value at {@code time}. */
  ProofWriter(
      PageCache pages, KeyRange range, long time, Function<byte[], byte @Nullable []> values) {
    this.pages = pages;
    this.range = range;
    this.time = time;
    this.values = values;
  }

  /** {@code cut} is the range's last key if a limit has ended it there, and else empty. */
  byte[] write(PublishedDigest digest, byte[] cut) {
    List<Run> runs = digest.runs();
    int shown = 0;
    while (shown < runs.size() && !isSettled()) {
      writeRun(runs.get(shown++));
    }
    if (isSettled()) {
      body.raw(Run.hashOf(runs.subList(shown, runs.size()), hasher));
    }
    Encoder proof = new Encoder().u32(ProofFormat.MAGIC).u8(ProofFormat.VERSION);
    proof.varint(digest.statement().sequence()).sized(cut).varint(shown).raw(body.toBytes());
    requireWithinLimits(proof);
    return proof.toBytes();
  }

  static ShieldException tooLarge() {
    return new ShieldException(
        Reason.ARGUMENT,
        "A proof has at most 16 MiB and 200,000 keys; ask with a limit, or for a narrower range");
  }

  private boolean isSettled() {
    return range.isOneKey() && !answered.isEmpty();
  }

  private void writeRun(Run run) {
    if (range.misses(run.first(), run.last())) {
      body.varint(ProofFormat.OUTSIDE).varint(run.leaves());
      body.sized(run.first()).sized(run.last()).raw(run.root());
      return;
    }
    RunTree tree = new RunTree(run, pages, hasher);
    long first = tree.floor(range.from());
    body.varint(ProofFormat.WINDOW).varint(run.leaves());
    body.raw(hasher.bounds(run.first(), run.last())).varint(first);
    for (long place = first; ; place++) {
      Leaf leaf = tree.leaf(place);
      body.sized(leaf.key);
      if (range.contains(leaf.key) && !answered.contains(leaf.key)) {
        writeVersions(leaf);
      } else {
        body.raw(hasher.chain(leaf.versions, 0, null));
      }
      leavesShown++;
      requireWithinLimits(body);
      if (place + 1 == run.leaves() || range.endsBy(leaf.key)) {
        tree.writePath(first, place, body);
        return;
      }
    }
  }

  private void writeVersions(Leaf leaf) {
    byte[] versions = leaf.versions;
    int later = RecordVersions.laterThan(versions, time);
    body.varint(later).raw(versions, 0, later * RecordVersions.BYTES);
    if (later == RecordVersions.count(versions)) {
      body.varint(0);
      return;
    }
    int kind = RecordVersions.kind(versions, later);
    if (kind == RecordVersions.FORGOTTEN) {
      throw new ShieldException(
          Reason.ARGUMENT,
          "A key has changed over 10,000 times since then, and only that many versions can be proved; ask about a later time");
    }
    body.varint(kind).u64(RecordVersions.time(versions, later));
    if (kind == RecordVersions.PUT) {
      byte[] value = values.apply(leaf.key);
      if (value == null
          || !Arrays.equals(hasher.value(value), RecordVersions.valueHash(versions, later))) {
        throw new ShieldException(
            Reason.DAMAGED, "A value does not match its run; restore the store from a backup");
      }
      body.sized(value);
    }
    if (later + 1 < RecordVersions.count(versions)) {
      body.varint(1).raw(hasher.chain(versions, later + 1, null));
    } else {
      body.varint(0);
    }
    answered.add(leaf.key);
  }

  private void requireWithinLimits(Encoder written) {
    if (written.size() > ProofFormat.MAX_PROOF_BYTES || leavesShown > ProofFormat.MAX_LEAVES) {
      throw tooLarge();
    }
  }
}
