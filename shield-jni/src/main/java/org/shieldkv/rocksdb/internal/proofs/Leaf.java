package org.shieldkv.rocksdb.internal.proofs;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.proofs.Decoder;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.internal.proofs.Hasher;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.internal.proofs.RecordVersions;

/** A key with its {@link RecordVersions} in one run. For one thread at a time. */
final class Leaf {
  final byte[] key;
  final byte[] versions;
  private byte @Nullable [] hash;

  Leaf(byte[] key, byte[] versions) {
    this.key = key;
    this.versions = versions;
  }

  static List<Leaf> readPage(byte[] page) {
    List<Leaf> leaves = new ArrayList<>(PageLayout.PAGE_LEAVES);
    Decoder in = new Decoder("A page of a tree", page);
    do {
      Leaf leaf =
          new Leaf(in.key(), in.raw(in.count(ProofFormat.MAX_VERSIONS) * RecordVersions.BYTES));
      in.require(leaf.versions.length > 0, "has a key without versions");
      leaves.add(leaf);
    } while (in.hasMore());
    return leaves;
  }

  /** Their hashes, one after the other. */
  static byte[] rowOf(List<Leaf> leaves, Hasher hasher) {
    Encoder row = new Encoder(leaves.size() * Sha256.BYTES);
    for (Leaf leaf : leaves) {
      row.raw(leaf.hash(hasher));
    }
    return row.toBytes();
  }

  void write(Encoder page) {
    page.sized(key).varint(RecordVersions.count(versions)).raw(versions);
  }

  /** Kept, since most leaves pass a merge unchanged. */
  byte[] hash(Hasher hasher) {
    if (hash == null) {
      hash = hasher.leaf(key, hasher.chain(versions, 0, null));
    }
    return hash;
  }
}
