package org.shieldkv.rocksdb.internal.proofs;

import java.util.Optional;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.proofs.KeyRange;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.proofs.Query;

/**
 * Proves answers against the digests that a database keeps. It needs no signing key, and takes no
 * lock against the writer: what a digest needs does not change while it is kept. Thread-safe.
 */
public final class Prover {
  private final VersionedDatabase database;
  private final BinaryOperator<byte[]> plaintext;
  private final PageCache pages;

  /** The arguments are those of the {@link VerifiableWriter}. */
  public Prover(VersionedDatabase database, String name, BinaryOperator<byte[]> plaintext) {
    Catalog.load(database, name);
    this.database = database;
    this.plaintext = plaintext;
    this.pages = new PageCache(database);
  }

  public static KeyRange rangeOf(Query query) {
    return new KeyRange(query.from(), query.to().orElse(null));
  }

  public Optional<SignedDigest> newest() {
    return database.lastNote(PageLayout.DIGESTS).map(note -> PublishedDigest.read(note).digest());
  }

  public byte[] prove(long sequence, Query query) {
    PublishedDigest digest = kept(sequence);
    long time = digest.statement().timeOf(query.time());
    try {
      KeyRange asked = rangeOf(query);
      byte[] cut = cutOf(asked, time, query.limit());
      KeyRange range = cut.length == 0 ? asked : asked.through(cut);
      return new ProofWriter(pages, range, time, key -> valueAt(key, time)).write(digest, cut);
    } catch (ShieldException e) {
      // What looks like damage may be a digest that was retired meanwhile.
      kept(sequence);
      throw e;
    }
  }

  private PublishedDigest kept(long sequence) {
    byte[] note = database.note(PageLayout.digest(sequence));
    if (note == null) {
      throw new ShieldException(
          Reason.CONFLICT,
          "This copy of the store does not have digest %s; use its newest, or raise shield.proofs.digests"
              .formatted(sequence));
    }
    return PublishedDigest.read(note);
  }

  /** The key of the record that reaches the limit, or an empty one if none does. */
  private byte[] cutOf(KeyRange range, long time, int limit) {
    byte[][] cut = {{}};
    if (limit <= ProofFormat.MAX_LEAVES && !range.isOneKey()) {
      int[] records = {0};
      long[] bytes = {0};
      database.scan(
          range,
          time,
          (key, value) -> {
            bytes[0] += value.length;
            if (bytes[0] > 2L * ProofFormat.MAX_PROOF_BYTES) {
              throw ProofWriter.tooLarge();
            }
            if (++records[0] == limit) {
              cut[0] = key;
            }
            return records[0] < limit;
          });
    }
    return cut[0];
  }

  private byte @Nullable [] valueAt(byte[] key, long time) {
    byte[] stored = database.get(key, time);
    return stored == null ? null : plaintext.apply(key, stored);
  }
}
