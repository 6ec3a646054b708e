package org.shieldkv.rocksdb.internal.proofs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.proofs.Decoder;
import org.shieldkv.internal.proofs.DigestStatement;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.internal.proofs.Hasher;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.Edit;

/**
 * What the writer knows of its runs and digests. It is one note, so the anchor covers it.
 *
 * @param time the runs hold every version up to then
 * @param horizon no version was dropped that was in force then or later
 * @param sequence that of the last digest, and {@code last} the hash of its statement
 * @param runs newest first
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Catalog(String name, long time, long horizon, long sequence, byte[] last, List<Run> runs) {
  /** "SHVS". Its version covers all notes. */
  private static final int MAGIC = 0x53485653;

  private static final int VERSION = 1;

  /** An empty one for a new store. */
  static Catalog load(VersionedDatabase database, String name) {
    byte[] stored = database.note(PageLayout.CATALOG);
    if (stored == null) {
      return new Catalog(name, 0, 0, 0, new byte[Sha256.BYTES], List.of());
    }
    Decoder in = new Decoder("The store's catalog", stored);
    in.start(MAGIC, VERSION);
    String own = new String(in.key(), UTF_8);
    if (!own.equals(name)) {
      throw new ShieldException(
          Reason.KEY,
          "The store is \"%s\", not \"%s\"".formatted(Printable.of(own), Printable.of(name)));
    }
    return new Catalog(name, in.u64(), in.u64(), in.u64(), in.hash(), Run.readAll(in));
  }

  Edit toEdit() {
    Encoder out = new Encoder().u32(MAGIC).u8(VERSION).sized(name.getBytes(UTF_8));
    out.u64(time).u64(horizon).u64(sequence).raw(last);
    return new Edit(PageLayout.CATALOG, Run.writeAll(runs, out).toBytes());
  }

  Catalog with(List<Run> merged, long mergedTime, long mergedHorizon) {
    return new Catalog(
        name,
        Math.max(time, mergedTime),
        Math.max(horizon, mergedHorizon),
        sequence,
        last,
        List.copyOf(merged));
  }

  DigestStatement nextStatement() {
    return new DigestStatement(
        name, sequence + 1, time, horizon, Run.hashOf(runs, new Hasher()), last);
  }

  Catalog after(DigestStatement statement) {
    return new Catalog(name, time, horizon, statement.sequence(), statement.hash(), runs);
  }
}
