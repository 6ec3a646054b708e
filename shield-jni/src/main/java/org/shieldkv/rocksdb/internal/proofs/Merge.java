package org.shieldkv.rocksdb.internal.proofs;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.internal.proofs.RecordVersions;

/** Joins the versions of each key in some sources, and drops those that nobody can ask for. */
final class Merge {
  /** Leaves by key. One key's versions may come in several, the newest first. */
  interface Source {
    /** Null once, at the end. */
    @Nullable Leaf next();
  }

  private final List<Source> sources;
  private final @Nullable Leaf[] heads;
  private final long horizon;
  private final boolean oldest;
  private final Encoder joined = new Encoder();

  /** With {@code oldest}, no run is older than the sources. */
  Merge(List<Source> newestFirst, long horizon, boolean oldest) {
    this.sources = newestFirst;
    this.heads = newestFirst.stream().map(Source::next).toArray(Leaf[]::new);
    this.horizon = horizon;
    this.oldest = oldest;
  }

  /** Null when every source has reached its end, and so has passed its check. */
  @Nullable Leaf next() {
    for (Leaf leaf = nextKey(); leaf != null; leaf = nextKey()) {
      byte[] kept = trim(leaf.versions);
      if (kept.length > 0) {
        return kept == leaf.versions ? leaf : new Leaf(leaf.key, kept);
      }
    }
    return null;
  }

  private @Nullable Leaf nextKey() {
    Leaf least = null;
    int first = 0;
    for (int i = 0; i < heads.length; i++) {
      Leaf head = heads[i];
      if (head != null && (least == null || Arrays.compareUnsigned(head.key, least.key) < 0)) {
        least = head;
        first = i;
      }
    }
    if (least == null) {
      return null;
    }
    heads[first] = sources.get(first).next();
    for (int i = first; i < heads.length; i++) {
      for (Leaf head = heads[i]; head != null && Arrays.equals(head.key, least.key); ) {
        if (joined.size() == 0) {
          joined.raw(least.versions);
        }
        joined.raw(head.versions);
        head = sources.get(i).next();
        heads[i] = head;
      }
    }
    return joined.size() == 0 ? least : new Leaf(least.key, joined.drain());
  }

  /** Keeps those since the horizon, and the one in force then. */
  private byte[] trim(byte[] versions) {
    int count = RecordVersions.count(versions);
    int kept = RecordVersions.laterThan(versions, horizon);
    if (kept < count
        && !(oldest && RecordVersions.kind(versions, kept) == RecordVersions.DELETED)) {
      kept++;
    }
    if (kept > ProofFormat.MAX_VERSIONS) {
      return new Encoder()
          .raw(versions, 0, (ProofFormat.MAX_VERSIONS - 1) * RecordVersions.BYTES)
          .raw(
              RecordVersions.one(
                  RecordVersions.time(versions, kept - 1), RecordVersions.FORGOTTEN, null))
          .toBytes();
    }
    return kept == count ? versions : Arrays.copyOf(versions, kept * RecordVersions.BYTES);
  }
}
