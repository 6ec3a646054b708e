package org.shieldkv.rocksdb.internal.proofs;

import java.util.ArrayList;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.proofs.Decoder;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.internal.proofs.Hasher;
import org.shieldkv.internal.proofs.ProofFormat;

/** A sorted run, which has at least one leaf and never changes. No two share a number. */
@SuppressWarnings("ArrayRecordComponent") // Compared by number.
record Run(long number, long leaves, long versions, byte[] root, byte[] first, byte[] last) {
  static List<Run> readAll(Decoder in) {
    List<Run> runs = new ArrayList<>();
    for (int left = in.count(ProofFormat.MAX_RUNS); left > 0; left--) {
      runs.add(new Run(in.u64(), in.u64(), in.u64(), in.hash(), in.key(), in.key()));
    }
    in.end();
    return List.copyOf(runs);
  }

  static Encoder writeAll(List<Run> runs, Encoder out) {
    out.varint(runs.size());
    for (Run run : runs) {
      out.u64(run.number).u64(run.leaves).u64(run.versions).raw(run.root);
      out.sized(run.first).sized(run.last);
    }
    return out;
  }

  static byte[] hashOf(List<Run> newestFirst, Hasher hasher) {
    byte[] hash = Hasher.noRuns();
    for (int i = newestFirst.size() - 1; i >= 0; i--) {
      Run run = newestFirst.get(i);
      hash = hasher.run(run.leaves, run.root, hasher.bounds(run.first, run.last), hash);
    }
    return hash;
  }

  ShieldException damaged() {
    return new ShieldException(
        Reason.DAMAGED,
        "Run " + number + " of the store does not match its root; restore the store from a backup");
  }
}
